import { expect, onTestFinished, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { correct } from "../../src/write/correct.js";
import { indexOf, patch } from "./indexes.js";

test("a correction that loses its id to another marks its rows with the next", async () => {
  const index = await indexOf([patch(0)]);
  await index.append([patch(1)]);
  const catalog = await Catalog.open(index.location);
  onTestFinished(() => catalog.close());
  const options = { shift: { time: "1s" }, reason: "A slow clock" };
  const create = catalog.store.create.bind(catalog.store);
  catalog.store.create = async (key, bytes) => {
    if (key.startsWith("log/")) await index.select("source_path=south/*").correct(options);
    return create(key, bytes);
  };
  await correct({ catalogs: [catalog], selectors: toSelectors(["source_path=north/*"]) }, options);
  const records = await index.select().toArray();
  expect(records.map(({ correction_ids }) => correction_ids)).toEqual([[2], [1]]);
});
