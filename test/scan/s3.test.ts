import fs from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { reconcileArchive, updateArchive } from "../../src/archive/update.js";
import { scanFiles } from "../../src/scan/scan-files.js";
import type { Problem } from "../../src/scan/target.js";
import { openStore } from "../../src/store/open.js";
import { createSet } from "../../src/write/sets.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { s3Proxy } from "../s3/proxy.js";
import { setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { archiveOf, pathsOf, rowsOf, TOY, toy, withCatalog, xmlBinaryFolder } from "./archives.js";
import { uploaded } from "./upload.js";

const range = (count: number) => Array.from({ length: count }, (_, i) => i);

const toys = (count: number) =>
  Object.fromEntries(range(count).map((i) => [`d${i % 7}/${i}`, toy()]));

/** `onRead` may answer a ranged request itself. */
const proxy = (onRead?: (incoming: IncomingMessage, outgoing: ServerResponse) => unknown) =>
  s3Proxy((incoming, outgoing) => incoming.headers.range && onRead?.(incoming, outgoing));

async function replace(root: string, path: string, content?: string): Promise<void> {
  const store = await openStore(root);
  await store.delete([path]);
  if (content) await store.create(path, Buffer.from(content));
  store.close();
}

describe.runIf(onS3)("an archive on S3", () => {
  it("accepts an upload's mtimes, and keeps the set of an object that is copied and deleted", async () => {
    const [a, b] = [1, 2].map((n) => toy({ attrs: { n } }));
    const folder = archiveOf({ a: a!, b: b! });
    await updateArchive(folder, TOY);
    await withCatalog(folder, (catalog) =>
      createSet(catalog, { name: "raw", matching: ["source_path=a"] }),
    );
    const root = await uploaded(folder);
    expect(await reconcileArchive(root, { ...TOY, copied: true })).toMatchObject({
      copied: 2,
      scanned: 0,
    });
    await replace(root, "moved", a);
    await replace(root, "a");
    await reconcileArchive(root, TOY);
    expect((await rowsOf(root)).map((row) => [row.source_path, row.set])).toEqual([
      ["b", undefined],
      ["moved", "raw"],
    ]);
  });

  it("gives the records that a folder gives, over several pages of keys", async () => {
    // The folder source's marker comes a page after its first file.
    const folder = archiveOf({
      ...toys(900),
      ...xmlBinaryFolder("e", range(200)),
      "e/K/inner": toy(),
      "d0/metadata.xml": "<notes/>",
      "station=A/it's 100% a+b é*": toy(),
      ".hidden/a": toy(),
      nothing: "",
    });
    const root = await uploaded(folder);
    await updateArchive(folder, TOY);
    const options = { ...TOY, workers: 4 };
    expect(await updateArchive(root, options)).toMatchObject({ sources: 905, patches: 1102 });
    const timeless = async (index: string) =>
      (await rowsOf(index)).map(({ mtime_ns, ...row }) => row);
    expect(await timeless(root)).toEqual(await timeless(folder));

    await replace(root, "d1/1");
    await replace(root, "d2/2", toy({ patches: 2 }));
    expect(await updateArchive(root, { ...TOY, under: "d1" })).toMatchObject({ scanned: 0 });
    expect(await reconcileArchive(root, TOY)).toMatchObject({ scanned: 1, removed: 1 });
  });

  it("does not scan an index that lies in it, and splits into shards", async () => {
    const root = await uploaded(archiveOf(toys(12)));
    const index = `${root}/index`;
    for (const share of [0, 1]) {
      await updateArchive(root, { ...TOY, index, shard: { index: share, count: 2 } });
    }
    expect(await pathsOf(index)).toEqual(Object.keys(toys(12)).sort());
  });

  it("fetches at most 1 MiB of a 1 GiB PRODML file", async () => {
    const folder = scratchFolder();
    writeProdml(join(folder, "big.h5"), { samples: 200_000, channels: 64, filled: true });
    fs.truncateSync(join(folder, "big.h5"), 2 ** 30);
    const root = await uploaded(folder);
    const traffic = await proxy();
    const records = [];
    for await (const record of scanFiles(`${root}/big.h5`)) records.push(record);
    expect(records).toMatchObject([{ source_path: `${root}/big.h5`, shape: [200_000, 64] }]);
    expect(traffic.bytes).toBeLessThanOrEqual(2 ** 20);
    await replace(root, "big.h5");
  });

  it("never mixes two versions of an object", async () => {
    const version = (letter: string) => toy({ attrs: { text: letter.repeat(100_000) } });
    const root = await uploaded(archiveOf({ a: version("x") }));
    let reads = 0;
    await proxy(() => ++reads === 2 && replace(root, "a", version("y")));
    const problems: Problem[] = [];
    const options = { ...TOY, index: scratchFolder(), onProblem: (p: Problem) => problems.push(p) };
    await updateArchive(root, options);
    expect(problems).toEqual([
      { path: "a", kind: "unreadable", reason: "it changed while it was read" },
    ]);
    await updateArchive(root, options);
    expect((await rowsOf(options.index))[0]!.attrs).toEqual({ text: "y".repeat(100_000) });
  });

  it("stops in an outage, keeps what it had scanned, and blames no file", async () => {
    const root = await uploaded(archiveOf(toys(40)));
    const options = { ...TOY, index: scratchFolder() };
    let readsLeft = 10;
    setEnv({ AWS_MAX_ATTEMPTS: "1" });
    await proxy((_, outgoing) => readsLeft-- <= 0 && outgoing.writeHead(502).end());
    await expect(updateArchive(root, options)).rejects.toMatchObject({ code: "unavailable" });
    expect((await rowsOf(options.index)).map((row) => row.source_format)).toEqual(
      Array(10).fill("Toy"),
    );
    readsLeft = Number.POSITIVE_INFINITY;
    expect(await updateArchive(root, options)).toMatchObject({ scanned: 30, patches: 30 });
  });

  it("refuses to reconcile with a prefix that holds nothing", async () => {
    await expect(reconcileArchive(scratchLocation())).rejects.toThrow(/holds no files/);
  });
});
