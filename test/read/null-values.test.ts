import { expect, test } from "vitest";
import { indexOf } from "../support/records.js";

test("Arrow output holds zeros under its nulls, and none of the process's memory", async () => {
  const records = Array.from({ length: 6000 }, (_, n) => ({
    source_path: `a/long/path/to/file-${n}.h5`,
    attrs: n % 7 === 0 ? { shot: n + 1, gain: n + 0.5 } : {},
  }));
  const index = await indexOf(records);
  for (let turn = 0; turn < 5; turn++) {
    const table = await index.select({ source_path: "*1*" }).toArrow();
    for (const data of ["shot", "gain"].flatMap((name) => table.getChild(name).data)) {
      const hidden = [...data.values].filter((_, row) => row < data.length && !data.getValid(row));
      expect(hidden.length).toBeGreaterThan(0);
      expect(hidden.filter((value) => !Object.is(Number(value), 0))).toEqual([]);
    }
  }
});
