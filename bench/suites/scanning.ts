import { match, strictEqual } from "node:assert";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { updateArchive } from "spoolhouse";
import { writeProdml } from "../../test/fixtures/hdf5/prodml.js";
import type { Suite } from "../bench.js";
import { cli, DUCKDB_START, medians, run } from "../measure.js";
import { patchAt, startOf } from "../workload.js";

const SCANNED = 3000;
const UNCHANGED = 200_000;

export const scanning: Suite = async function* (bench) {
  const archive = bench.newPlace();
  for (let n = 0; n < SCANNED; n++) {
    writeProdml(join(archive, patchAt(n).source_path), { start: startOf(n >> 2), samples: 10_000 });
  }
  const { scan } = await medians(5, {
    async scan() {
      strictEqual((await updateArchive(archive, { index: bench.newPlace() })).patches, SCANNED);
    },
  });
  yield {
    name: "Scan 3,000 PRODML files",
    value: scan,
    unit: "ms",
    baseline: { name: "DASCore", value: (await bench.askPeer("scan", archive, `${SCANNED}`)).scan },
    target: { faster: 4 },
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
