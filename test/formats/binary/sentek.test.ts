import { expect, test } from "vitest";
import { SENTEK_NAME, sentekFile } from "../../fixtures/binary/sentek.js";
import { into2024, patchOf, runsOf, scan } from "./scan.js";

const file = sentekFile([0, 2, 4], [10, 10.5, 11, 11.5]);

test("takes the axes from the stored distances and offsets", () => {
  expect(patchOf(file, SENTEK_NAME)).toMatchObject({
    dims: ["distance", "time"],
    shape: [3, 4],
    attrs: { data_type: "strain_rate" },
    coords: {
      distance: { min: 0, max: 4, step: 2, dtype: "float32" },
      time: { min: into2024("10.25"), max: into2024("11.75"), step: 500_000_000n },
    },
  });
});

test("rounding in large offsets is not unevenness, but irregular readings are", () => {
  const offsets = Array.from({ length: 101 }, (_, i) => 170_000 + i * 0.03);
  const stepOf = (times: number[]) =>
    patchOf(sentekFile([0, 1], times), SENTEK_NAME).coords.time!.step;
  expect(stepOf(offsets)).toBe(30_000_000n);
  expect(stepOf([0, 1, 2.6, 3, 5.1, 6])).toBeNull();
});

test("is recognised by its exact size under any extension", () => {
  expect(scan(file, "shot_20240101000000250.bin")?.format).toBe("sentek");
  expect(scan(file.subarray(0, -4), "shot_20240101000000250.bin")).toBeUndefined();
});

test("says when the file is cut or its name has no time", () => {
  expect(() => scan(file.subarray(0, -4), SENTEK_NAME)).toThrow("it has 96 of 100 bytes");
  expect(() => scan(file, "renamed.das")).toThrow("time in its name");
});

test("lost readings start a new run", () => {
  expect(runsOf(sentekFile([0, 1], [0, 1, 2, 4, 5, 6]), SENTEK_NAME)).toEqual([
    ["0#0:3", into2024("00.25"), into2024("02.25")],
    ["0#3:6", into2024("04.25"), into2024("06.25")],
  ]);
});

test("a gap is found among offsets that float32 has rounded", () => {
  const offsets = Array.from({ length: 2000 }, (_, i) => 170_000 + i * 0.027 + (i < 700 ? 0 : 1));
  const ids = runsOf(sentekFile([0, 1], offsets), SENTEK_NAME).map(([id]) => id);
  expect(ids).toEqual(["0#0:700", "0#700:2000"]);
});

test("the address leads to the samples, which come a reading at a time", () => {
  const file = sentekFile([0, 1, 2], [0, 1, 2, 3]);
  const { offset, strides } = patchOf(file, SENTEK_NAME).array_address!;
  const at = (sensor: number, reading: number) =>
    file.readFloatLE(offset! + sensor * strides![0]! + reading * strides![1]!);
  expect([at(0, 0), at(1, 0), at(2, 3)]).toEqual([0.5, 1.5, 11.5]);
});
