import { match, strictEqual } from "node:assert";
import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { reconcileArchive, updateArchive } from "spoolhouse";
import { writeProdml } from "../../test/fixtures/hdf5/prodml.js";
import type { Suite } from "../bench.js";
import { RELEASED, timeReleased, timeUnreleased, UNRELEASED } from "../dascore.js";
import { cli, DUCKDB_START, medians, run } from "../measure.js";
import { patchAt, startOf } from "../workload.js";

const SCANNED = 20_000;
const HEADER_BYTES = 16 * 1024;
const UNCHANGED = 200_000;

/** The least that a scan must read: the header, and the last time. */
function readHeaders(paths: string[]): void {
  const buffer = Buffer.alloc(HEADER_BYTES);
  for (const path of paths) {
    const file = openSync(path, "r");
    for (const offset of [0, fstatSync(file).size - HEADER_BYTES]) {
      strictEqual(readSync(file, buffer, 0, HEADER_BYTES, offset), HEADER_BYTES);
    }
    closeSync(file);
  }
}

export const scanning: Suite = async function* (bench) {
  const archive = bench.newPlace();
  const paths = Array.from({ length: SCANNED }, (_, n) => join(archive, patchAt(n).source_path));
  for (const [n, path] of paths.entries()) {
    writeProdml(path, { start: startOf(n >> 2), samples: 10_000 });
  }
  const { scan, headers } = await medians(5, {
    async scan() {
      strictEqual((await updateArchive(archive, { index: bench.newPlace() })).patches, SCANNED);
    },
    async headers() {
      readHeaders(paths);
    },
  });
  for (const [name, time] of [
    [RELEASED, timeReleased],
    [UNRELEASED, timeUnreleased],
  ] as const) {
    yield {
      name: "Scan 20,000 PRODML files",
      value: scan,
      unit: "ms",
      baseline: { name, value: (await time("scan", archive, `${SCANNED}`)).scan },
      target: { faster: 25 },
    };
  }
  yield {
    name: "The same scan, beside its floor",
    value: scan,
    unit: "ms",
    baseline: { name: "reading each file's first and last 16 KiB", value: headers },
  };

  const copied = bench.newPlace();
  await updateArchive(archive, { index: copied });
  let second = 0;
  async function touchAll(): Promise<void> {
    second++;
    for (const path of paths) utimesSync(path, second, second);
  }
  const { accept, touch } = await medians(3, {
    touch: touchAll,
    async accept() {
      await touchAll();
      strictEqual(
        (await reconcileArchive(archive, { index: copied, copied: true })).copied,
        SCANNED,
      );
    },
  });
  yield {
    name: "Accept a copy's new mtimes for those files",
    value: accept - touch,
    unit: "ms",
    baseline: { name: "the first scan", value: scan },
  };

  // An unchanged file is never opened, so what it holds does not matter.
  const [crowd, index] = [bench.newPlace(), bench.newPlace()];
  for (let n = 0; n < UNCHANGED; n++) {
    const path = join(crowd, patchAt(n).source_path);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "x");
  }
  await updateArchive(crowd, { index });
  const { sources, scanned } = await updateArchive(crowd, { index });
  strictEqual(`${sources} ${scanned}`, `${UNCHANGED} 0`);
  const { update, find, start } = await medians(7, {
    update: () => cli(["update", crowd, "--index", index]),
    find: () => run("find", [crowd, "-type", "f", "-fprintf", "/dev/null", "%p %s %T@\n"]),
    start: () => run(process.execPath, ["-e", DUCKDB_START]),
  });
  yield {
    name: "Update 200,000 unchanged files, whole process",
    value: update,
    unit: "ms",
    baseline: { name: "twice `find`, and starting Node and DuckDB", value: 2 * find + start },
    target: { atMost: 1 },
  };

  const [list, small] = [bench.newPlace(), bench.newPlace()];
  const named = Array.from({ length: 100 }, (_, n) => patchAt(UNCHANGED - 1 - n).source_path);
  writeFileSync(list, named.join("\n"));
  await updateArchive(crowd, { index: small, files: named });
  const updateNamed = (location: string) => async () =>
    match(
      await cli(["update", crowd, "--index", location, "--files", list]),
      /^Found 100 sources: 0 /,
    );
  const listed = await medians(7, { large: updateNamed(index), small: updateNamed(small) });
  yield {
    name: "Update a list of 100 of them, whole process",
    value: listed.large,
    unit: "ms",
    baseline: { name: "an index of those 100 alone", value: listed.small },
    target: { atMost: 1.5 },
  };
};
