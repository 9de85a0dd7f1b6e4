/** What every store must do. */
import pMap from "p-map";
import { expect, test } from "vitest";
import { openStore } from "../../src/store/open.js";
import type { Store } from "../../src/store/store.js";
import { scratchLocation } from "../support/stores.js";

const bytes = (text: string) => Buffer.from(text);

async function listed(store: Store, ...query: Parameters<Store["list"]>) {
  const keys: string[] = [];
  for await (const { key } of store.list(...query)) keys.push(key);
  return keys;
}

test("an object is written once, and read back whole", async () => {
  const store = await openStore(`${scratchLocation()}/new place é+%`);
  expect(await store.get("a/b")).toBeUndefined();
  expect(await listed(store, "")).toEqual([]);
  expect(await store.create("a/b", bytes("first"))).toBe(true);
  expect(await store.create("a/b", bytes("second"))).toBe(false);
  expect(await store.get("a/b")).toEqual(bytes("first"));
  await expect(store.get("a/b", { maxBytes: 4 })).rejects.toMatchObject({ code: "damaged" });
  await store.delete(["a/b", "a/absent"]);
  expect(await listed(store, "")).toEqual([]);
});

test("a race for one key has at most one winner, whose bytes are kept", async () => {
  const store = await openStore(scratchLocation());
  const racers = Array.from({ length: 16 }, (_, i) => store.create("slot", bytes(`${i}`)));
  const outcomes = await Promise.allSettled(racers);
  const winners = outcomes.flatMap((outcome, i) =>
    outcome.status === "fulfilled" && outcome.value ? [bytes(`${i}`)] : [],
  );
  expect(winners).toEqual([await store.get("slot")]);
});

test("a listing is recursive and in key order", async () => {
  const location = scratchLocation();
  const store = await openStore(`${location}/index/`);
  await (await openStore(`${location}/index-2`)).create("a", bytes("a neighbour"));
  const keys = ["a-b", "a.b", "a/1/x", "a/1/y", "a/2/x", "a0", "b"];
  for (const key of keys.toReversed()) await store.create(key, bytes(key));

  expect(store.location).toBe(`${location}/index`);
  expect(await listed(store, "")).toEqual(keys);
  expect(await listed(store, "a/", { limit: 2 })).toEqual(["a/1/x", "a/1/y"]);
  for (const after of [...keys, "a/", "a/1/", "a/1/xx", "c"]) {
    expect(await listed(store, "", { after }), after).toEqual(keys.filter((key) => key > after));
  }
  for await (const { key, size } of store.list("")) expect(size).toBe(key.length);
});

test("a listing runs past a thousand keys", async () => {
  const store = await openStore(scratchLocation());
  const keys = Array.from({ length: 1010 }, (_, i) => `many/${1000 + i}`);
  await pMap(keys, (key) => store.create(key, bytes("")), { concurrency: 16 });
  expect(await listed(store, "many/")).toEqual(keys);
  await store.delete(keys);
  expect(await listed(store, "many/")).toEqual([]);
});

test.each(["", "s3://", "s3://user:secret@bucket/x", "https://user:secret@host/x"])(
  "the location %j is refused, with no password shown",
  async (location) => {
    const message = expect.not.stringContaining("secret");
    await expect(openStore(location)).rejects.toMatchObject({ code: "invalid-input", message });
  },
);
