import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parseSelector } from "../../src/read/selectors/parse.js";
import { commandFor } from "../../web/state/command.js";
import { equals, escapeValue, termsOf, withTerms } from "../../web/state/selectors.js";
import { readView, writeView } from "../../web/state/view.js";
import { CLI, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch, served } from "./server.js";

test.each(["file", "environment"])(
  "serve takes its token from the %s, never prints it, and stops cleanly on SIGTERM",
  async (where) => {
    const { store } = await indexOf([patch("A", 0, 1)]);
    const file = join(scratchFolder(), "token");
    writeFileSync(file, "s3cret\n");
    const args = [CLI, "serve", store.location, "--port", "0", "--max-page-rows", "1"];
    const child =
      where === "file"
        ? spawn(process.execPath, [...args, "--token-file", file])
        : spawn(process.execPath, args, { env: { ...process.env, SPOOLHOUSE_TOKEN: "s3cret" } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const stderr = child.stderr.toArray();
    const announced = String(await once(child.stdout, "data"));
    const url = `${/http:\/\/127\.0\.0\.1:\d+/.exec(announced)![0]}/api/v1/patches`;
    const headers = { authorization: "Bearer s3cret" };
    expect((await fetch(url)).status).toBe(401);
    expect((await fetch(url, { headers })).status).toBe(200);
    expect((await fetch(`${url}?limit=2`, { headers })).status).toBe(400);
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(announced + (await stderr).join("")).not.toContain("s3cret");
  },
);

test("a port in use is a clear message", async () => {
  const catalog = await indexOf();
  const { port } = new URL((await served(catalog)).url);
  const { status, stderr } = await spoolhouse(["serve", catalog.store.location, "--port", port]);
  expect(status).toBe(1);
  expect(stderr).toContain(`port ${port} of 127.0.0.1: another program is using it`);
});

const awkward = fc.string({ unit: fc.constantFrom(..."a1 \n'\"\\$`*?[],.=~!<>-#&%+é") });

test("the page's selectors match exactly the text that was picked", () => {
  const property = fc.property(awkward, awkward, awkward, (name, text, other) => {
    const terms = [{ type: "value", value: { text } }];
    expect(parseSelector(equals(name, text))).toEqual({ name, negated: false, terms });
    const picked = [text, other].map(escapeValue);
    expect(termsOf(withTerms([], name, picked), name)).toEqual(picked);
  });
  fc.assert(property, { numRuns: 1000 });
});

test("the page's URL and its command both carry any selectors unchanged", () => {
  const property = fc.property(fc.array(awkward, { minLength: 1 }), (selectors) => {
    const view = { ...readView("?as_of=v 1"), selectors };
    expect(readView(writeView(view))).toEqual(view);
    const script = `spoolhouse() { printf '%s\\0' "$@"; }; ${commandFor("select", "my index", view)}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0").slice(0, -1);
    expect(words).toEqual(
      selectors.some((selector) => selector.startsWith("-"))
        ? ["select", "--as-of", "v 1", "--", "my index", ...selectors]
        : ["select", "my index", ...selectors, "--as-of", "v 1"],
    );
  });
  fc.assert(property, { numRuns: 40 });
});
