import { expect, test } from "vitest";
import { armPatches, indexOf } from "../support/records.js";

const attr = (value) => ({ source_path: "b", attrs: { x: value } });
const coord = (value) => ({ source_path: "b", coords: { time: value } });

test.each([
  [{}, "source_path: is required"],
  ["text", 'expected an object, not "text"'],
  [{ source_path: "" }, "source_path: is empty"],
  [{ source_path: 7 }, "source_path: expected text, not 7"],
  [{ source_path: "b", station: "A" }, "station: is not a field of a patch record"],
  [{ source_path: "b", source_status: "failed" }, "source_status: is not a field"],
  [{ source_path: "b", base_uri: "https://me:secret@host/" }, "base_uri: holds a credential"],
  [{ source_path: "b", dims: ["a"], shape: [1, 2] }, "shape: has 2 items, but dims has 1"],
  [{ source_path: "b", shape: [-1] }, "shape: expected a count"],
  [{ source_path: "b", condition: "qc..x" }, "condition: expected a dotted name"],
  [{ source_path: "b", attrs: new Map([["x", 1]]) }, "attrs: expected an object"],
  [{ source_path: "b", attrs: { ["n".repeat(513)]: 1 } }, "longer than the limit of 512"],
  [{ source_path: "a" }, "source_patch_id: the same source and patch as record 1"],
  [attr(2 ** 53), 'attrs.x: 9007199254740992 is too large to be exact; write {"kind": "int"'],
  [attr([1]), "attrs.x: expected text, a number"],
  [attr(new Date(0)), "not a Date"],
  [attr("\ud800"), "attrs.x: holds half of a surrogate pair"],
  [attr({ kind: "integer", value: 1 }), "attrs.x.kind: expected one of str, bool"],
  [attr({ kind: "int", value: 1.5 }), "attrs.x: expected a whole number, not 1.5"],
  [attr({ kind: "int", value: "9223372036854775808" }), "does not fit in 64 bits"],
  [attr({ kind: "float", value: 1, units: "m" }), 'kind float has no "units"'],
  [attr({ kind: "quantity", value: 1 }), 'a quantity needs "units"'],
  [attr({ kind: "time", value: "2023-02-29" }), "attrs.x: expected a time"],
  [attr({ kind: "time", value: "01/02/2024" }), "attrs.x: expected a time"],
  [attr({ kind: "time", value: "2024-01-01T00:00:00.0000000001Z" }), "expected a time"],
  [attr({ kind: "time", value: "2262-01-01" }), "outside the years 1678 to 2261"],
  [attr({ kind: "duration", value: 0.001 }), "expected whole nanoseconds, not 0.001"],
  [coord({ min: 0, max: 1 }), "coords.time.kind: expected one of time, duration"],
  [coord({ kind: "numeric", min: 2, max: 1 }), "coords.time: min is above max"],
  [coord({ kind: "numeric", min: 2 }), "coords.time: needs both min and max"],
  [coord({ kind: "time", min: 0, max: 1 }), "coords.time.min: expected a time"],
  [coord({ kind: "str", step: "a" }), "coords.time.step: is not a field of a str coord"],
])("refuses %j, and the batch with it", async (record, message) => {
  const index = await indexOf();
  const error = await index.append([{ source_path: "a" }, record]).catch((error) => error);
  expect(error).toMatchObject({ code: "invalid-input" });
  expect(error.message).toMatch(/^record 2: /);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("secret");
  expect(await index.info()).toMatchObject({ version: 0, patches: 0 });
});

test("finds a repeated patch far apart in a large batch", async () => {
  const records = armPatches(20_000);
  await expect((await indexOf()).append([...records, records[4]])).rejects.toThrow(
    /^record 20001: .* as record 5\./,
  );
});

test("bare numbers are ints if whole, and times may have a zone", async () => {
  const origin = { kind: "time", value: "2024-01-01 01:00+01:00" };
  const index = await indexOf([{ source_path: "a", attrs: { a: 10, b: 0.5, c: null, origin } }]);
  expect((await index.select().toArray())[0].attrs).toEqual({
    a: { kind: "int", value: 10n },
    b: { kind: "float", value: 0.5 },
    origin: { kind: "time", value: 1_704_067_200_000_000_000n },
  });
});
