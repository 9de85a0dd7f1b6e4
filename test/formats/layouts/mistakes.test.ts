import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toJsonSchema } from "@valibot/to-json-schema";
import { expect, test } from "vitest";
import { loadLayout } from "../../../src/formats/layouts/load.js";
import { timeReader } from "../../../src/formats/layouts/patterns.js";
import { LAYOUT } from "../../../src/formats/layouts/schema.js";
import { SHIPPED_LAYOUTS } from "../../../src/formats/layouts/shipped.js";
import { parseTime } from "../../../src/model/time.js";
import { scratchFolder } from "../../support/scratch.js";

const dims = ["time", "distance"];
const time = { start: "2024-01-01", rate: 1 };

test.each([
  [{ paths: undefined }, "paths: it is required"],
  [{ tim: {} }, "tim: there is no such field"],
  [{ time: { rate: "250" } }, 'time.rate: expected (number | Object), not "250"'],
  [{ time: { rate: { atribute: "fs" } } }, "time.rate.atribute: there is no such field"],
  [{ time: { rate: { attribute: "a", dataset: "b" } } }, "time.rate: give one of value,"],
  [{ time: { rate: 0 } }, "time.rate: it must be above 0"],
  [{ time: { rate: 1, step: 1 } }, "time: give a rate or a step, not both"],
  [{ time: { start: "%Y%m%d" } }, "time.start: expected a time such as"],
  [{ time: { start: { path: "%Y%m%d%Q" } } }, "time.start.path: %Q is not one of %Y"],
  [{ time: { start: { path: "%H%M%S.bin" } } }, "time.start.path: needs a whole date"],
  [{ time: { start: { path: "%Y%j", offset: "ten" } } }, "time.start.offset: expected a length"],
  [{ time: { start: { path: "%Y%j", zone: "BST" } } }, 'time.start.zone: "BST" is not a time zone'],
  [{ distance: { start: 1 } }, "distance: give either values, or a step"],
  [{ attrs: { arm: { path: "arm_*" } } }, "attrs.arm.path: needs one {}"],
  [{ array: { dims: ["t", "x"] } }, 'array.dims: one of them must be "time"'],
  [{ array: { dims, dataset: "a" } }, "time: it is required with array.dataset"],
  [
    { time, array: { dims, raw: { dtype: "float32", shape: [1, 1] } } },
    "array.raw.dtype: expected",
  ],
  [{ time, array: { dims, raw: { dtype: "<f4", shape: [null, null] } } }, "only one length may be"],
  [{ time, array: { dims, raw: { dtype: "<f4", shape: [1.5, 1] } } }, "shape.0: expected a whole"],
])("%j is refused: %s", (changes, message) => {
  expect(() => loadLayout({ paths: "*.bin", ...changes } as never)).toThrow(message);
});

test("a file is read as editors save it, and a slip in it is named by its line", () => {
  const path = join(scratchFolder(), "quay.json");
  for (const encoding of ["utf8", "utf16le"] as const) {
    writeFileSync(path, '\uFEFF{"$schema": "x",\r\n"paths": "*.bin"}', encoding);
    expect(loadLayout(path)).toEqual({ name: "quay", paths: "*.bin" });
  }
  writeFileSync(path, '{\n"paths": "*.bin",\n}');
  expect(() => loadLayout(path)).toThrow(/quay.json cannot be used: it is not JSON .* line 3/);
  expect(() => loadLayout("ridgcrest")).toThrow(
    /neither a file nor one of the layouts .*ridgecrest/,
  );
});

test.each([
  ["%Y/%j/*_%H%M.bin", "a/2024/060/x_0304.bin", "2024-02-29T03:04"],
  ["%d%b%y_%H%M%S.%f%z", "01FEB24_030405.25+01:00", "2024-02-01T02:04:05.25"],
  ["at_%s.%f.bin", "at_1704067200.5.bin", "2024-01-01T00:00:00.5"],
  ["%Y%j.bin", "2023366.bin", "none"],
  ["%Y%m%d.bin", "20240230.bin", "none"],
  ["%Y%m%d.bin", "x20240201.bin", "none"],
])("%s reads %s as %s", (pattern, path, expected) => {
  expect(timeReader(pattern)(path)).toBe(parseTime(expected));
});

test("the shipped layouts pass the same checks", () => {
  expect(SHIPPED_LAYOUTS.map((layout) => loadLayout(layout))).toEqual(SHIPPED_LAYOUTS);
});

test("the JSON Schema is that of the code", async () => {
  const schema = { title: "Spoolhouse layout", ...toJsonSchema(LAYOUT) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    "../../../spec/layout.schema.json",
  );
});
