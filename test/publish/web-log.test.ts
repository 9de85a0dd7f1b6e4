/** Reading the log from a web server. None of this needs DuckDB. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { commitKey, commitVersion } from "../../src/catalog/layout.js";
import { SEARCH_WIDTH, searchLastVersion } from "../../src/catalog/log/unlisted.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { openIndex, updateArchive } from "../../src/index.js";
import { createSet } from "../../src/write/sets.js";
import { patch, range, write } from "../sql/indexes.js";
import { scratchFolder } from "../support/scratch.js";
import { webServer } from "../support/web-server.js";

async function indexWith(commits: number) {
  const folder = scratchFolder();
  const catalog = await Catalog.open(join(folder, ".spoolhouse"), { create: true });
  for (const i of range(commits)) await createSet(catalog, { name: `s${i}` });
  return { folder, catalog };
}

test("the search finds the end of any log, past a short hole, in few requests", async () => {
  const lasts = fc.oneof(fc.nat(100), fc.nat(1e9));
  await fc.assert(
    fc.asyncProperty(lasts, fc.nat(100), fc.nat(SEARCH_WIDTH - 1), async (last, back, length) => {
      const holeEnd = last - 1 - back;
      let requests = 0;
      const has = async (key: string) => {
        const version = commitVersion(key) ?? Number.POSITIVE_INFINITY;
        requests++;
        return version <= last && !(version <= holeEnd && version > holeEnd - length);
      };
      expect(await searchLastVersion({ store: { has } } as never, 0)).toBe(last);
      expect(requests).toBeLessThan(300);
    }),
    { numRuns: 1000 },
  );
});

test("the golden index in format 1 reads as it does in its folder", async () => {
  const folder = join(import.meta.dirname, "../golden/index");
  const [local, remote] = [
    await Catalog.open(folder),
    await Catalog.open((await webServer(folder)).url),
  ];
  expect(await remote.ledger(remote.lastSeen)).toEqual(await local.ledger(local.lastSeen));
  expect(await remote.snapshot()).toEqual(await local.snapshot());
});

test("an index reads as it does in its folder, at any version", async () => {
  const { folder, catalog } = await indexWith(43);
  await write(catalog, [patch(0)]);
  const { url, requests } = await webServer(folder);
  const remote = await Catalog.open(`${url}/`);
  expect(remote.store.location).toBe(`${url}/.spoolhouse`);
  expect(await remote.ledger(remote.lastSeen)).toEqual(await catalog.ledger(catalog.lastSeen));
  // Checkpoints and ledgers are found, so the start of the log is not read.
  expect(requests).not.toContain(`GET /.spoolhouse/${commitKey(5)}`);
  for (const version of [0, 9, 10, 25, undefined]) {
    expect(await remote.snapshot(version)).toEqual(await catalog.snapshot(version));
  }
  await vacuum(catalog, { keepNs: 0n });
  expect((await Catalog.open(url)).lastSeen).toEqual(await catalog.snapshot());
});

test("a cache that remembers every 404 hides no later commit", async () => {
  const { folder, catalog } = await indexWith(1);
  const missing = new Set([`/.spoolhouse/${commitKey(2)}`]);
  const { url } = await webServer(folder, {
    before: ({ url }, outgoing) => missing.has(url!) && outgoing.writeHead(404).end(),
    onMissing: (outgoing) => missing.add(outgoing.req.url!) && outgoing.writeHead(404).end(),
  });
  const remote = await Catalog.open(url);
  await createSet(catalog, { name: "later" });
  expect((await remote.snapshot()).version).toBe(2);
});

test.each([
  ["403", (outgoing) => outgoing.writeHead(403).end()],
  ["a page of its own", (outgoing) => outgoing.end("\n<!doctype html><p>Welcome")],
])("a server may answer with %s for a missing file", async (_, onMissing) => {
  const { url } = await webServer((await indexWith(3)).folder, { onMissing });
  expect((await Catalog.open(url)).lastSeen.version).toBe(3);
  await expect(Catalog.open(`${url}/typo`)).rejects.toThrow(/no index there|is not a Spoolhouse/);
});

test("a server that has every file is refused", async () => {
  const { url } = await webServer(scratchFolder(), { onMissing: (outgoing) => outgoing.end("ok") });
  await expect(Catalog.open(url)).rejects.toThrow("must answer 404");
});

test("a failing server is never taken for the end of the log", async () => {
  const { url } = await webServer((await indexWith(3)).folder, {
    before: ({ url }, outgoing) => url!.includes(commitKey(3)) && outgoing.writeHead(500).end(),
  });
  await expect(Catalog.open(url)).rejects.toThrow("the server answered 500");
});

test("a commit that has not been copied is missed, if later ones have", async () => {
  const { folder } = await indexWith(5);
  rmSync(join(folder, ".spoolhouse", commitKey(3)));
  await expect(Catalog.open((await webServer(folder)).url)).rejects.toThrow(/3\.json is missing/);
});

test("a reader notices that another index has been published in the same place", async () => {
  const { folder } = await indexWith(2);
  const remote = await Catalog.open((await webServer(folder)).url);
  rmSync(join(folder, ".spoolhouse"), { recursive: true });
  const other = await Catalog.open(join(folder, ".spoolhouse"), { create: true });
  for (const name of ["x", "y"]) await createSet(other, { name });
  expect(await remote.snapshot()).toEqual(other.lastSeen);
});

test("nothing is written to a web server, and it is not listed", async () => {
  const { url, requests } = await webServer((await indexWith(1)).folder);
  const index = await openIndex(url);
  for (const attempt of [index.append([patch(0)]), index.createTag("a"), index.vacuum()].map(
    (each) => each.catch((error) => error.message),
  )) {
    expect(await attempt).toContain("can only be read");
  }
  await expect(openIndex(`${url}/new`, { create: true })).rejects.toThrow("web server");
  await expect(updateArchive(url)).rejects.toThrow("cannot be listed");
  expect(requests.filter((request) => !request.startsWith("GET"))).toEqual([]);
});

test.each(["http://me:secret@127.0.0.1/a", "https://127.0.0.1/a?token=secret", "http://[secret"])(
  "%s is refused, and not repeated",
  async (url) => {
    const error = await openIndex(url).catch((error) => error);
    expect(error.code).toBe("invalid-input");
    expect(error.message).not.toContain("secret");
  },
);
