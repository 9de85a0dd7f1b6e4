import { expect, it } from "vitest";
import { updateArchive } from "../../src/archive/update.js";
import { pathAttrsFor } from "../../src/scan/path-attrs.js";
import { type ScanWarning, warner } from "../../src/scan/warnings.js";
import { archiveOf, rowsOf, TOY, toy, writeFiles } from "./archives.js";

it.for([
  ["", "network=NO/station=007/f.h5", { network: "NO", station: "007" }],
  ["", "a=1/a=2/b=x=y/c=3.h5", { a: "2", b: "x=y", c: "3" }],
  ["", "network=NO__station=N1/f.h5", { network: "NO", station: "N1" }],
  ["", "tag=a%5F%5Fb__notes/depth=1.5__tag2=raw.h5", { tag: "a__b", depth: "1.5", tag2: "raw" }],
  ["", "depth=1.5", { depth: "1.5" }],
  ["", "a%20b=c%2Fd+100%/f", { "a b": "c/d+100%" }],
  ["", "a=__HIVE_DEFAULT_PARTITION__/=1/b=/f", undefined],
  ["arm_{arm}/{year}", "arm_1/2024/01/f.h5", { arm: "1", year: "2024" }],
  ["arm_{arm}/", "old/arm_1/f.h5", undefined],
  ["{a}/x", "1/xy/f", undefined],
  ["**/{station}_*.h5", "a/b/ST1_2024_01.h5", { station: "ST1" }],
  ["**/{station}.h5", "ST1.h5", { station: "ST1" }],
  ["(𝒳+).{a}", "(𝒳+).1/f", { a: "1" }],
  ["*/{station}", "station=A/B/f", { station: "B" }],
] as const)("takes from %j and %j", ([pattern, path, attrs]) => {
  expect(pathAttrsFor(pattern)(path)).toEqual(attrs);
});

it.for(["arm_*", "{a}/{a}", "{a", "{}/{a}"])("refuses the pattern %j", (pattern) => {
  expect(() => pathAttrsFor(pattern)).toThrow(/The path pattern/);
});

it("stores whatever a folder's name decodes to", async () => {
  const root = archiveOf({ "%5F_proto%5F_=%00/%ED%A0%80=%/a": toy() });
  await updateArchive(root, TOY);
  expect(Object.entries((await rowsOf(root))[0]!.path_attrs!).sort()).toEqual([
    ["__proto__", "\0"],
    ["\uFFFD\uFFFD\uFFFD", "%"],
  ]);
});

it("remembers the pattern, and applies a new one to old sources without a scan", async () => {
  const root = archiveOf({ "arm_1/a": toy() });
  const attrs = async () => (await rowsOf(root)).map((row) => row.path_attrs);
  await updateArchive(root, { ...TOY, pathPattern: "arm_{arm}" });
  await updateArchive(writeFiles(root, { "arm_2/a": toy() }), TOY);
  expect(await attrs()).toEqual([{ arm: "1" }, { arm: "2" }]);
  expect(await updateArchive(root, { pathPattern: "{station}" })).toMatchObject({ scanned: 0 });
  expect(await attrs()).toEqual([{ station: "arm_1" }, { station: "arm_2" }]);
  await updateArchive(root, { pathPattern: "" });
  await updateArchive(writeFiles(root, { "arm_3/a": toy() }), TOY);
  expect(await attrs()).toEqual([undefined, undefined, undefined]);
});

it("warns once when a remembered pattern overrides a file's own, different value", async () => {
  const own = (station: string) => toy({ attrs: { station, arm: "01" } });
  const root = archiveOf({ "A/01/f": own("X") });
  const messages: string[] = [];
  const options = { ...TOY, onWarning: ({ message }: ScanWarning) => messages.push(message) };
  await updateArchive(root, { ...options, pathPattern: "{station}/{arm}" });
  await updateArchive(writeFiles(root, { "B/01/f": own("B"), "C/01/f": toy() }), options);
  expect(messages).toEqual([]);
  await updateArchive(writeFiles(root, { "old/01/f": own("D"), "old/01/g": own("E") }), options);
  expect(messages).toEqual([
    expect.stringContaining('overrides station with "old" in old/01/f, which itself says "D"'),
  ]);
});

it("takes a path's 007 and a file's 7 for the same value", () => {
  const paths: string[] = [];
  const warnOf = warner({ onWarning: ({ path }) => paths.push(path) }, "{shot}");
  for (const source_path of ["007/f", "008/f"]) {
    warnOf({ source_path, attrs: { shot: { kind: "int", value: 7n } } });
  }
  expect(paths).toEqual(["008/f"]);
});
