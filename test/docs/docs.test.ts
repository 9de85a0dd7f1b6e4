/** Each page's `sh` and `js` blocks run, in order, on a copy of what the demo leaves. */
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { CLI } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";

const run = promisify(execFile);
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const markdownIn = (folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) =>
    name.endsWith(".md") ? join(folder, name) : [],
  );
const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page) => [...textOf(page).matchAll(/^```(sh|js)\n([\s\S]*?)^```/gm)];

const PAGES = [...markdownIn("."), ...markdownIn("docs"), ...markdownIn("spec")];

const [demo, bin] = [scratchFolder(), scratchFolder()];
const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
let tour: string;

beforeAll(async () => {
  const script = `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`;
  await writeFile(join(bin, "spoolhouse"), script, { mode: 0o755 });
  const tsx = join(ROOT, "node_modules/.bin/tsx");
  tour = (await run(tsx, [join(ROOT, "demo/main.ts")], { cwd: demo })).stdout;
});

test("the demo finds the gap, and all that derives from the raw data", () => {
  expect(tour).toMatch(/ARM2 .*T02:20:00Z +2024-01-01T03:00:00Z +40m/);
  expect(tour).toMatch(/raw\s+correlograms\s+dispersion\s+quality/);
});

test.concurrent.each(PAGES.filter((page) => blocksOf(page).length > 0))(
  "the examples of %s run",
  async (page) => {
    const cwd = scratchFolder();
    cpSync(demo, cwd, { recursive: true, preserveTimestamps: true });
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(ROOT, join(cwd, "node_modules/spoolhouse"));
    for (const [, language, code] of blocksOf(page)) {
      const done =
        language === "sh"
          ? run("bash", ["-e", "-o", "pipefail", "-c", code], { cwd, env })
          : run(process.execPath, ["--input-type=module", "--eval", code], { cwd, env });
      await expect(done, code).resolves.toBeDefined();
    }
  },
);

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const prose = textOf(page).replace(/^```[\s\S]*?^```|`[^`\n]*`/gm, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
