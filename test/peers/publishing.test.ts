/** docs/publishing.md, followed by a publisher and then by a reader who has no credentials. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, test } from "vitest";
import { sqlText } from "../../src/engine/sql.js";
import { openIndex, verifyIndex } from "../../src/index.js";
import { publicBucket } from "../s3/buckets.js";
import { uploaded } from "../scan/upload.js";
import { patch, range } from "../sql/indexes.js";
import { CLI } from "../support/cli.js";
import { setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3 } from "../support/stores.js";
import { webServer } from "../support/web-server.js";
import { codeIn, folderWithDemo } from "./pages.js";
import { run, saved } from "./tools.js";

/** Runs the page's recipe, and lets `meanwhile` act before each rsync. */
async function publish(cwd: string, meanwhile = async () => {}) {
  const commands = `rsync() { echo; read; command rsync "$@"; }
    spoolhouse() { node "${CLI}" "$@"; }`;
  const script = `${commands}\n${codeIn("publishing.md", "bash")}`;
  const shell = spawn("bash", ["-ec", script], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(shell, "close");
  for await (const _ of createInterface(shell.stdout)) {
    await meanwhile().catch((error) => {
      shell.kill();
      throw error;
    });
    shell.stdin.write("\n");
  }
  expect((await closed)[0]).toBe(0);
}

const partsIn = (archive: string) => readdirSync(join(archive, ".spoolhouse/parts"));

describe.runIf(onS3)("publishing", () => {
  test("leaves the copy whole at each step, while the original is written to", async () => {
    const cwd = scratchFolder();
    await using original = await openIndex(join(cwd, "demo-archive/.spoolhouse"), { create: true });
    const site = join(cwd, "site");
    const { url } = await webServer(site);
    let written = 0;
    const append = async (commits: number) => {
      for (const _ of range(commits)) await original.append([patch(written++)]);
    };
    await append(5);
    await publish(cwd);
    const early = partsIn(site);
    await append(10);
    await original.compact();
    await original.vacuum({ keep: "0s" });

    const seen = new Set<number>();
    await publish(cwd, async () => {
      await append(4);
      for (const place of [url, site]) {
        await using copy = await openIndex(place);
        seen.add((await copy.select().toArray()).length);
      }
    });
    expect([...seen]).toEqual([5, 15]);
    expect(await verifyIndex(url)).toMatchObject({ damage: [] });
    expect(partsIn(site).filter((part) => early.includes(part))).toEqual([]);
  });

  test("the demo is read from a web server and from public buckets, with no credentials", async () => {
    const cwd = await folderWithDemo();
    await publish(cwd);
    rmSync(join(cwd, "demo-archive"), { recursive: true });
    const site = join(cwd, "site");
    await expect(run("grep", ["-rF", cwd, site])).rejects.toMatchObject({ code: 1 });

    const web = (await webServer(site)).url;
    const listed = await uploaded(site, `${await publicBucket("GetObject", "ListBucket")}/das`);
    const unlisted = await uploaded(site, `${await publicBucket("GetObject")}/das`);
    const { AWS_ENDPOINT_URL, SPOOLHOUSE_HTTPFS } = process.env;
    setEnv({ AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined });

    const select = ["station=ARM2", "--format=paths", "--no-sign-request"];
    const local = await run("spoolhouse", ["select", site, ...select]);
    const [first] = local.split("\n");
    expect(first).toContain(join(site, "raw/station=ARM2/"));
    for (const place of [web, listed, unlisted]) {
      const expected = local.replaceAll(site, place);
      expect(await run("spoolhouse", ["select", place, ...select])).toBe(expected);

      const script = saved(`.output /dev/null
        SET autoinstall_known_extensions = false;
        LOAD ${sqlText(SPOOLHOUSE_HTTPFS!)};
        CREATE SECRET (TYPE s3, ENDPOINT '${new URL(AWS_ENDPOINT_URL!).host}', URL_STYLE 'path', USE_SSL false);
        SET VARIABLE spoolhouse_index = '${place}';
        SET VARIABLE spoolhouse_listing = ${place !== unlisted};
        ${readFileSync(join(site, ".spoolhouse/init.sql"), "utf8")}\n.output
        SELECT full_path(base_uri, source_path) FROM patches
        WHERE station = 'ARM2' ORDER BY time_min, source_path;`);
      const shell = ["-unsigned", "-bail", "-list", "-noheader", "-f", script];
      expect(await run("duckdb", shell)).toBe(expected);
    }
    const file = await fetch(first!.replace(site, web));
    expect(Buffer.from(await file.arrayBuffer())).toEqual(readFileSync(first!));
  });
});
