import { beforeAll, expect, test } from "vitest";
import type { Index } from "../../src/index.js";
import { indexOf, SECOND, START } from "../support/records.js";

const numeric = (min, max, units, step = 1) => ({ kind: "numeric", min, max, units, step });
const seconds = (kind, from, to, step = 1_000_000n) => {
  const origin = kind === "time" ? START : 0n;
  return { kind, min: origin + from * SECOND, max: origin + to * SECOND, step, count: 1000 };
};

const PATCHES = {
  "arm_1/a": {
    dims: ["time", "distance"],
    shape: [1000, 20],
    attrs: { station: "ARM1", tag: "raw_12", shot: 3, ok: true, channel: "HSF", "a.b": 1, Gain: 1 },
    coords: { time: seconds("time", 0n, 10n), distance: numeric(0, 91.44, "m") },
  },
  "arm_1/x/b": {
    dims: ["distance", "time"],
    attrs: { station: "ARM2", tag: "raw_x", shot: 7.5, ok: false, gain: 2, big: 2n ** 53n + 1n },
    coords: {
      time: seconds("time", 20n, 30n, 2_000_000n),
      distance: numeric(400, 600, "ft", 10),
      channel: numeric(0, 5),
    },
  },
  shot: {
    attrs: { station: "É*,1", shot: { kind: "quantity", value: 12, units: "s" }, big: 2n ** 53n },
    coords: { time: seconds("duration", 0n, 1n), frequency: numeric(1, 2, "kHz") },
  },
  xcorr: {
    attrs: { noise: Number.NaN, pulse: { kind: "quantity", value: 20, units: "ns" } },
    coords: {
      lag_time: seconds("duration", -2n, 2n),
      distance: numeric(150, 160),
      station: { kind: "str", min: "G01", max: "G09" },
    },
  },
  _other: {
    attrs: {
      noise: Infinity,
      run: "007",
      origin: { kind: "time", value: -1n },
      window: { kind: "duration", value: 90n * SECOND },
    },
    coords: { temperature: numeric(20, 25, "°C") },
  },
  high: { condition: "qc.noise.high" },
  gust: { condition: "qc.noise.wind.gust" },
};

let index: Index;
beforeAll(async () => {
  const records = Object.entries(PATCHES).map(([source_path, rest]) => ({ source_path, ...rest }));
  index = await indexOf(records.slice(0, 3), records.slice(3));
});

const [A, B] = ["arm_1/a", "arm_1/x/b"];

test.each([
  ["station=ARM1", [A]],
  ["station = ARM1, ARM2", [A, B]],
  ["station=arm1", []],
  ["station=ARM*", [A, B]],
  ["station=ARM[!1]", [B]],
  ["station=?\\*\\,1", ["shot"]],
  ["station=ARM\\*", []],
  ["station!=ARM1", [B, "shot", "xcorr"]],
  ["station=G05", ["xcorr"]],
  ["attr.station=G05", []],
  ["station=x' OR true --", []],
  ["tag~^raw_\\d+$", [A]],
  ["tag~w_", [A, B]],
  ["tag!~\\d", [B]],
  ["shot=3..7", [A]],
  ["shot=3.5..", [B, "shot"]],
  ["shot=..3", [A]],
  ["shot=12", ["shot"]],
  ["shot=12000ms", ["shot"]],
  ["shot=3,7.5", [A, B]],
  ["shot=-1e30..1e30", [A, B, "shot"]],
  ["big=9007199254740993", [B]],
  ["big=..9007199254740992.5", ["shot"]],
  ["ok=TRUE", [A]],
  ["ok!=true", [B]],
  ["noise=0..", ["_other"]],
  ["noise=NaN", ["xcorr"]],
  ["run=7", []],
  ["run=007", ["_other"]],
  ["run=3..12", ["_other"]],
  ["gain=1..", [B]],
  ["a.b=1", [A]],
  ["time=2024-01-01T00:00:10..2024-01-01T00:00:20", [A, B]],
  ["time=2024-01-01T00:00:10.000000001..2024-01-01T00:00:19.999999999", []],
  ["time=2024-01-01T01:00:25+01:00", [B]],
  ["time=1000-01-01..9999-01-01", [A, B]],
  ["time=0s..2s", ["shot"]],
  ["lag_time=-5..-2s", ["xcorr"]],
  ["lag_time=2024-01-01..", []],
  ["origin=..1970-01-01", ["_other"]],
  ["window=1m..2m", ["_other"]],
  ["distance=100..200", [B, "xcorr"]],
  ["distance=300ft..350ft", [A]],
  ["distance=301..400ft", [B]],
  ["distance=0.18288km", [B]],
  ["frequency=1500", ["shot"]],
  ["temperature=24..", ["_other"]],
  ["temperature=295K", ["_other"]],
  ["pulse=0.02us", ["xcorr"]],
  ["time.step=..1ms", [A, "shot"]],
  ["time.count=1000..", [A, B, "shot"]],
  ["distance.step=3..4", [B]],
  ["distance.units=ft", [B]],
  ["dims=time,distance", [A]],
  ["dims=*,time", [B]],
  ["shape=1000,20", [A]],
  ["source_path=arm_1/*", [A, B]],
  ["source_path=_other", ["_other"]],
  ["channel=0..9", [B]],
  ["attr.channel=HSF", [A]],
  ["coord.channel=0..9", [B]],
  ["network=XX", []],
  ["condition=qc.noise.*", ["high"]],
  ["condition=qc.**", ["gust", "high"]],
  [{ station: /^arm/i, shot: [3, 7] }, [A]],
  [{ station: ["ARM1", "É*"] }, [A, "shot"]],
  [{ station: { equals: "É*,1" }, tag: undefined }, ["shot"]],
  [{ station: { anyOf: [] } }, []],
  [{ shot: { not: { anyOf: [3, 12n] } } }, [B]],
  [{ big: 2 ** 53 }, ["shot"]],
  [{ time: ["2024-01-01T00:00:15", null] }, [B]],
  [{ time: { max: new Date("2024-01-01T00:00:00Z") } }, [A]],
  [{ time: START + 25n * SECOND }, [B]],
  [{ dims: ["distance", "time"] }, [B]],
])("%o matches %j", async (selector, paths) => {
  expect(await index.select(selector).paths()).toEqual(paths);
});

test.each([
  ["statoin=A", 'No patch has "statoin". The nearest names are "station"'],
  ["attr.lag_time=1s", 'No patch has "attr.lag_time"'],
  ["shot>3", "is not a selector"],
  ["shot=1...3", "is not a range"],
  ["shot=7..3", "backwards"],
  ["big=9007199254740993..9007199254740992", "backwards"],
  ["time=2024-01-02..2024-01-01", "backwards"],
  ["distance=1km..5ft", "backwards"],
  ["distance=5s", '"s" does not convert to'],
  ["gain=2m", "no units"],
  ["gain=two", "it holds numbers"],
  ["gain=1*", "patterns match only text"],
  ["time=01/02/2024", "with the year first"],
  ["lag_time=5", "such as 1.5s"],
  ["ok=yes", "true or false"],
  ["tag~(?!raw)", "lookaround is not supported"],
  ["tag~(a)\\1", "back-references"],
  ["tag~(", "cannot be used"],
  ["tag~a{2000}", "regular expression"],
  [{ tag: /^b$/m }, "flags m, y and v"],
  [{ shot: [1, 2, 3] }, "anyOf"],
  [{ station: 7 }, "it holds text"],
])("%o is refused", async (selector, message) => {
  await expect(async () => index.select(selector).count()).rejects.toMatchObject({
    code: "invalid-input",
    message: expect.stringContaining(message),
  });
});

test("a regex means what it does in JavaScript", async () => {
  const tags = ["a b", "a\u00a0b", "a\rb", "a\nb", "a[b", "aéb", "a😀b", "a/b", "A]B"];
  const tagged = await indexOf(tags.map((tag, i) => ({ source_path: `${i}`, attrs: { tag } })));
  const regexes = [
    /a\sb/,
    /a\Sb/u,
    /a.b/u,
    /a.b/su,
    /[[\s]/,
    /\u00e9|\u{1f600}/u,
    /a\/b/,
    /[\]]b/i,
  ];
  for (const regex of [...regexes, /(?<x>\p{L}){3}/u]) {
    const found = (await tagged.select({ tag: regex }).toArray()).map(({ attrs }) => attrs.tag);
    expect(found, String(regex)).toEqual(tags.filter((tag) => regex.test(tag)));
  }
});
