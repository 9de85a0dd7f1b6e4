import { strictEqual } from "node:assert";
import type { Suite } from "../bench.js";
import { cli, here, medians } from "../measure.js";
import { python } from "../python.js";

const IMPORTS = "import sys, pandas, pyarrow";
const COUNT = `${IMPORTS}, spoolhouse as sh; print(sh.open(sys.argv[1]).select().count())`;

export const fromPython: Suite = async function* (bench) {
  const { location } = await bench.index();
  const counted = async (output: Promise<string>) => strictEqual(Number(await output), bench.total);
  const { whole, alone, imports, command } = await medians(15, {
    whole: () => counted(python(["-c", COUNT, location])),
    alone: () => counted(python(["-c", COUNT.replace(IMPORTS, "import sys"), location])),
    imports: () => python(["-c", IMPORTS]),
    command: () => counted(cli(["select", location, "--count"])),
  });
  yield {
    name: "Import, open and count, beyond importing pandas and pyarrow",
    value: whole - imports,
    unit: "ms",
    baseline: { name: "`select --count`", value: command },
    target: { atMost: 2 },
  };

  yield {
    name: "The same, when Spoolhouse imports them while Node starts",
    value: alone - imports,
    unit: "ms",
    baseline: { name: "`select --count`", value: command },
    target: { atMost: 1 },
  };

  const ours = JSON.parse(await python([here("python_queries.py"), location, `${bench.total}`]));
  for (const [job, name, faster] of [
    ["window", "Ten-minute window, as a frame", 50],
    ["everything", "Every row, as a frame", 20],
    ["day", "Count a spool's one-minute chunks of a day", 20],
  ] as const) {
    yield {
      name,
      value: ours[job],
      unit: "ms",
      baseline: await bench.released(job),
      target: { faster },
    };
  }
};
