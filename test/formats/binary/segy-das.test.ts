import { describe, expect, test } from "vitest";
import { segyFile } from "../../fixtures/binary/segy.js";
import { at, patchOf } from "./scan.js";

describe("the fraction of a second", () => {
  const startOf = (cards: string[], name?: string, trace = {}) =>
    patchOf(segyFile([trace], { cards }), name).coords.time!.min;

  test.each([
    ["UTC File Time stamp: 2024/02/01 03:04:05.426514 (UTC)", "426514"],
    ["UTC Timestamp of first sample: 01-Feb-2024 03:04:05.404309911", "404309911"],
    ["GPSTimeStamp: 01/02/2024 03:04:05.752 (UTC)", "752"],
    ["GPS Timestamp of first sample: 01/02/2024 03:04:05.888", "888"],
    ["GPS Time stamp: 2024/02/01 03:04:05.403999 (UTC)", "403999"],
  ])("comes from the card %s", (card, fraction) => {
    expect(startOf([card], "20240201_030405.111.sgy")).toBe(at(`2024-02-01T03:04:05.${fraction}`));
  });

  test.each([
    "cbt_processed_20240201_030405.932+0000.sgy",
    "20240131_190405.932-0800.sgy",
    "2024-02-01T03.04.05.932.segy",
  ])("comes from the name %s", (name) => {
    expect(startOf([], name)).toBe(at("2024-02-01T03:04:05.932"));
  });

  test("is not taken from a stamp of another second", () => {
    const card = "GPS Time stamp: 2024/02/01 03:04:06.4 (UTC)";
    expect(startOf([card], "20240201_030404.932.sgy")).toBe(at("2024-02-01T03:04:05"));
  });

  test("is the traces' own if they have one", () => {
    const start = startOf([], "20240201_030405.932.sgy", { nanoseconds: 7 });
    expect(start).toBe(at("2024-02-01T03:04:05.000000007"));
  });
});

describe("distances in the trace headers", () => {
  const patchWith = (distances: number[], cards: string[], isInFeet = false) =>
    patchOf(
      segyFile(
        distances.map((distance) => ({ distance })),
        { cards, isInFeet },
      ),
    );

  test("may be thousandths of a foot", () => {
    expect(patchWith([-10_000, 0, 10_000], ["FIBREDIST(197-200)"], true)).toMatchObject({
      dims: ["time", "distance"],
      coords: {
        distance: { min: -3.048, max: 3.048, step: 3.048, units: "m" },
        channel: { dims: ["distance"], min: 0, max: 2 },
      },
    });
  });

  test.each([1, 1000])("may count %i to a metre", (unit) => {
    const distances = [4, 6, 8].map((metres) => metres * unit);
    const { coords } = patchWith(distances, ["197-200: Fibre distance from the trench (m)"]);
    expect(coords.distance).toMatchObject({ min: 4, max: 8, step: 2 });
  });

  test.each([
    ["no card names them", [0, 1000, 2000], []],
    ["they are blank", [0, 0, 0], ["FIBREDIST(197-200)"]],
    ["they are uneven", [0, 1000, 9000], ["FIBREDIST(197-200)"]],
  ])("are left out if %s", (_, distances, cards) => {
    expect(patchWith(distances, cards).dims).toEqual(["time", "channel"]);
  });
});

test("only FORGE's strain rate is known to be scaled", () => {
  const card = "AMPLITUDE VALUES PROPORTIONAL TO STRAINRATE; SC= X11600 TO NM/M/S";
  const attrsWith = (...cards: string[]) => patchOf(segyFile([{}], { cards })).attrs;
  expect(attrsWith(card)).toEqual({ data_type: "strain_rate" });
  expect(attrsWith("FIELD: FORGE", card).data_units).toEqual({ kind: "unit", value: "nϵ/s" });
});
