import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { openIndex, reconcileArchive, scanFiles, updateArchive } from "../../src/index.js";
import { IDAS_PROPERTIES, tdmsFile } from "../fixtures/binary/tdms.js";
import { reader } from "../samples/patches.js";
import { scratchFolder } from "../support/scratch.js";
import { webServer } from "../support/web-server.js";
import { archiveOf, rowsOf } from "./archives.js";

const FILE = tdmsFile({ rows: 300_000, rowsPerChunk: 300_000, properties: IDAS_PROPERTIES });
const NAMES = Array.from({ length: 10 }, (_, n) => `day #1/${n} é.tdms`);
const site = () => archiveOf(Object.fromEntries(NAMES.map((name) => [`das/${name}`, FILE])));

it("scans the listed files by ranges, a few requests at once, and reads only the rows wanted", async () => {
  const root = site();
  let [open, mostOpen, bytes] = [0, 0, 0];
  const { url, requests } = await webServer(root, {
    async before({ headers }, outgoing) {
      if (requests.length === 3) outgoing.writeHead(503, { "retry-after": 0 }).end();
      const [from, to] = headers.range!.match(/\d+/g)!.map(Number);
      bytes += to! - from! + 1;
      mostOpen = Math.max(mostOpen, ++open);
      await sleep(2);
      open--;
    },
  });
  const index = scratchFolder();
  const urls = NAMES.map(
    (name) => `${url}/das/${name.split("/").map(encodeURIComponent).join("/")}`,
  );
  const files = [...NAMES.slice(0, 5), ...urls.slice(5), "missing", `${url}/other/a`];
  const problems: string[] = [];
  const result = await updateArchive(`${url}/das/`, {
    index,
    files,
    onProblem: ({ reason }) => problems.push(reason),
  });
  expect(result).toMatchObject({ scanned: 10, patches: 10, unreadable: 2 });
  expect(problems).toEqual(["it does not exist", `it is outside ${url}/das`]);
  expect(mostOpen).toBeLessThanOrEqual(4);
  expect(bytes).toBeLessThan(FILE.length);
  expect(await updateArchive(`${url}/das`, { index, files })).toMatchObject({ scanned: 0 });

  const opened = await openIndex(index);
  const [[record], paths] = [await opened.select().toArray(), await opened.select().paths()];
  opened.close();
  expect(paths).toEqual(urls);
  for await (const local of scanFiles(`${root}/das/${NAMES[0]}`, { workers: 1 })) {
    expect(record).toEqual({ ...local, source_path: NAMES[0], mtime_ns: 0n });
  }
  bytes = 0;
  const rows = { time: { from: 1000, to: 1010 } };
  const samples = await reader.read({ record: record!, path: paths[0]! }, rows);
  expect(samples).toEqual(
    await reader.read({ record: record!, path: `${root}/das/${NAMES[0]}` }, rows),
  );
  expect(bytes).toBeLessThan(64 * 1024);
});

it("scans on a server that ignores ranges, with one download a file", async () => {
  const { url, requests } = await webServer(site(), { ignoresRanges: true });
  const index = scratchFolder();
  await updateArchive(`${url}/das`, { index, files: [NAMES[0]!] });
  expect(await rowsOf(index)).toMatchObject([{ source_format: "TDMS", size_bytes: FILE.length }]);
  // The first asks for its size, and is broken off.
  expect(requests).toHaveLength(2);
  for await (const record of scanFiles(`${url}/das/day%20%231/0%20%C3%A9.tdms`, { workers: 1 })) {
    expect(record.source_path).toMatch(/^http:/);
  }
});

it("says what a web server needs, and shows no secret", async () => {
  const { url, requests } = await webServer(scratchFolder());
  const index = scratchFolder();
  for (const run of [
    () => updateArchive(url, { index }),
    () => updateArchive(url, { files: ["a"] }),
    () => reconcileArchive(url, { index }),
  ]) {
    await expect(run()).rejects.toThrow("--files LIST --index FOLDER");
  }
  await expect(updateArchive(url, { index, files: [`${url}/a?sig=secret`] })).rejects.toThrow(
    `The URL of ${url}/a must have no password and no ?query.`,
  );
  expect(requests).toEqual([]);
});
