import { expect, test } from "vitest";
import { inTimeZone, parseTimeZone } from "../../../src/model/local-time.js";
import { apSensingXml } from "../../fixtures/binary/dts.js";
import { at, patchOf } from "./scan.js";

const read = (time: string, zone: string) =>
  inTimeZone(patchOf(apSensingXml(time)), parseTimeZone(zone));

test.each([
  ["2024-01-15T12:00", "Europe/Amsterdam", "2024-01-15T11:00Z", "Europe/Amsterdam"],
  ["2024-07-15T12:00", "europe/amsterdam", "2024-07-15T10:00Z", "Europe/Amsterdam"],
  ["2024-03-31T03:00", "Europe/Amsterdam", "2024-03-31T01:00Z", "Europe/Amsterdam"],
  ["2024-07-15T12:00", "America/St_Johns", "2024-07-15T14:30Z", "America/St_Johns"],
  ["2024-07-15T12:00", "Asia/Kolkata", "2024-07-15T06:30Z", "Asia/Kolkata"],
  ["2024-07-15T12:00", "+0100", "2024-07-15T11:00Z", "+01:00"],
  ["2024-07-15T12:00", "UTC-8", "2024-07-15T20:00Z", "-08:00"],
  ["2024-07-15T12:00", "utc", "2024-07-15T12:00Z", "UTC"],
])("%s in %s is %s", (local, zone, utc, name) => {
  const { coords, attrs } = read(local, zone);
  expect(coords.time).toMatchObject({ min: at(utc), max: at(utc) });
  expect(attrs.local_time_zone).toBe(name);
  expect(attrs).not.toHaveProperty("time_is_ambiguous");
});

test.each([
  ["repeated", "2024-10-27T02:30", "2024-10-27T00:30Z"],
  ["skipped", "2024-03-31T02:30", "2024-03-31T01:30Z"],
])("a %s time takes the earlier offset, and is marked", (_, local, utc) => {
  expect(read(local, "Europe/Amsterdam")).toMatchObject({
    coords: { time: { min: at(utc) } },
    attrs: { time_is_ambiguous: true },
  });
});

test("a file that states its zone is left alone", () => {
  expect(read("2024-01-01T00:00:00Z", "+05:00")).toEqual({
    ...patchOf(apSensingXml("2024-01-01T00:00:00Z")),
    decoder: expect.any(Function),
  });
});

test.each(["BST", "Europe/Atlantis", "+25:00", "unknown", "1"])("%s is refused", (zone) => {
  expect(() => parseTimeZone(zone)).toThrow("is not a time zone");
});
