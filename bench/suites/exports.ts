/** A session as one file of each format, against loading it whole and calling the same library. */
import { updateArchive } from "spoolhouse";
import type { Suite } from "../bench.js";
import { here } from "../measure.js";
import { python } from "../python.js";

const run = (program: string, ...args: (string | number)[]) =>
  python([here(program), ...args.map(String)]);

export const exporting: Suite = async function* (bench) {
  const folder = bench.newPlace();
  const files = Math.ceil(36 * Math.min(1, bench.total / 1e6));
  await run("python_samples.py", "write", folder, files);
  await updateArchive(folder);
  for (const format of ["netcdf", "mseed", "segy"]) {
    for (const channels of [1000, 20]) {
      const measure = async (writer: string): Promise<Record<"ms" | "MiB", number>> =>
        JSON.parse(await run("python_export.py", folder, files, channels, format, writer));
      const [ours, whole] = [await measure("spoolhouse"), await measure("whole")];
      const name = `Export ${files} files of ${channels.toLocaleString("en-US")} channels as ${format}`;
      const against = (unit: "ms" | "MiB") => ({
        value: ours[unit],
        unit,
        baseline: { name: "loaded whole", value: whole[unit] },
      });
      yield { name, ...against("ms"), target: { atMost: 2 } };
      if (channels === 1000) yield { name: `${name}: peak memory`, ...against("MiB") };
    }
  }
};
