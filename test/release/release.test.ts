/** The release of format 1, beside this build. `npm run test:release` builds it and runs these. */
import { execFile } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { openIndex, reconcileArchive, updateArchive, verifyIndex } from "../../src/index.js";
import { archiveOf, TOY, TOY_SCANNER, toy, writeFiles } from "../scan/archives.js";
import { plainDuckdb } from "../sql/session.js";
import { jsonLines } from "../support/cli.js";

const RELEASE = process.env.SPOOLHOUSE_RELEASE;

async function release(...args: string[]): Promise<string> {
  const main = join(RELEASE!, "dist/cli/main.js");
  return (await promisify(execFile)(process.execPath, [main, ...args])).stdout;
}

const releaseUpdate = (root: string, ...args: string[]) =>
  release("update", root, "--scanner", TOY_SCANNER, ...args);

const releaseRows = async (root: string) =>
  jsonLines(await release("select", root, "--format", "jsonl"))
    .map(({ source_path, attrs }) => `${source_path} ${JSON.stringify(attrs)}`)
    .sort();

const keptScript = (root: string) => readFileSync(join(root, ".spoolhouse/init.sql"), "utf8");
const COUNT = "SELECT count(*) FROM patches";

const REFUSAL = {
  code: 1,
  stderr: expect.stringMatching(/is in index format 2, which is newer.*Upgrade Spoolhouse\.\n$/),
};

describe.runIf(RELEASE)("the release of format 1", () => {
  test("goes on with its index after this build writes to it, until it is upgraded", async () => {
    const root = archiveOf({ "arm_1/a": toy(), "arm_1/gone": toy() });
    await releaseUpdate(root, "--path-pattern", "{folder}");
    const oldScript = keptScript(root);

    const index = await openIndex(root);
    await index.createSet({ name: "raw" });
    for (let i = 0; i < 11; i++) {
      await index.append([{ source_path: "/notes", attrs: { i: `${i}` } }], {
        id: `${i}`,
        set: "raw",
      });
    }
    await index.createTag("paper");
    await updateArchive(writeFiles(root, { "arm_2/a": toy() }), {
      ...TOY,
      pathPattern: "arm_{arm}",
    });
    rmSync(join(root, "arm_1/gone"));
    await reconcileArchive(root, TOY);
    await index.compact({ full: true });
    await index.vacuum({ keep: "0s" });

    const rows = ['/notes {"i":"10"}', 'arm_1/a {"arm":"1"}', 'arm_2/a {"arm":"2"}'];
    expect(await releaseRows(root)).toEqual(rows);
    expect(await release("verify", root)).toMatch(/^No damage/);
    const shell = await plainDuckdb();
    expect(await shell.column(oldScript + COUNT)).toEqual([3n]);
    expect(await shell.column("SELECT name FROM sets")).toEqual(["raw"]);

    await releaseUpdate(writeFiles(root, { "arm_3/a": toy() }));
    await release("compact", root, "--full");
    await release("vacuum", root, "--keep", "0");
    expect(await releaseRows(root)).toEqual([...rows, 'arm_3/a {"arm":"3"}']);
    expect((await verifyIndex(root)).damage).toEqual([]);
    expect(await shell.column((await index.initScript()) + COUNT)).toEqual([4n]);

    const { version } = await index.upgrade();
    writeFiles(root, { "arm_4/a": toy() });
    for (const command of ["select", "update", "vacuum"]) {
      await expect(release(command, root), command).rejects.toMatchObject(REFUSAL);
    }
    await expect(shell.rows(oldScript)).rejects.toThrow("index format 2, which is newer");
    expect(await updateArchive(root, TOY)).toMatchObject({ version: version + 1, scanned: 1 });
    expect(await shell.column(`${keptScript(root)} SELECT max(arm) FROM patches`)).toEqual(["4"]);
  });

  test("refuses an index that was made in format 2", async () => {
    const root = archiveOf({ a: toy() });
    await updateArchive(root, TOY);
    for (const command of ["info", "update", "compact", "verify"]) {
      await expect(release(command, root), command).rejects.toMatchObject(REFUSAL);
    }
  });
});
