import { beforeAll, expect, test } from "vitest";
import type { Index } from "../../src/index.js";
import { indexOf } from "../support/records.js";

// Past 300 columns, the rarest share the overflow column, and views may leave them out.
const common = Object.fromEntries(Array.from({ length: 310 }, (_, i) => [`common_${i}`, "x"]));
const rare = { Rare: "here", depth: { kind: "quantity", value: 2.5, units: "m" }, twice: "text" };

let index: Index;
beforeAll(async () => {
  index = await indexOf([
    { source_path: "a", attrs: { ...common, ...rare } },
    { source_path: "b", attrs: { ...common, twice: true } },
    { source_path: "c", attrs: common },
  ]);
});

test.each([
  ["SELECT count(*) AS v FROM patches", 3n],
  ["SELECT max(p.RARE) AS v FROM patches p", "here"],
  ["SELECT max(depth_units) AS v FROM patches", "m"],
  ['SELECT max("attr:twice:str") AS v FROM patches', "text"],
  ["SELECT max(to_json(p) ->> 'Rare') AS v FROM patches p", "here"],
  ["SELECT max(to_json(Patches) ->> 'Rare') AS v FROM patches", "here"],
  ["SELECT max(COLUMNS('^Rar')) AS v FROM patches", "here"],
  ["SELECT count(*) AS v FROM (DESCRIBE patches) WHERE column_name = 'Rare'", 1n],
  ["SELECT count(*) AS v FROM patches NATURAL JOIN (SELECT 'here' AS rare)", 1n],
])("%s sees the rare attrs", async (query, v) => {
  expect(await index.sql(query)).toEqual([{ v }]);
});
