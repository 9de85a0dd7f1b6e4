/** Indexes and servers for the tests, all on loopback, and closed when the test file ends. */

import { Index } from "../../src/api/index.js";
import { Catalog } from "../../src/catalog/catalog.js";
import type { RecordInput } from "../../src/model/record.js";
import { parseTime } from "../../src/model/time.js";
import { type ServeOptions, type Server, serve } from "../../src/serve/server.js";
import { writeBatch } from "../../src/write/batch.js";
import { afterEachFile } from "../support/after-each-file.js";
import { scratchLocation } from "../support/stores.js";

const START = parseTime("2024-01-01")!;

/** Samples from `from` seconds into 2024, up to but not including `to`. */
export function patch(
  station: string,
  from: number,
  to: number,
  more = {},
  rate = 10,
): RecordInput {
  const nanoseconds = (seconds: number) => BigInt(Math.round(seconds * 1e9));
  const count = Math.round((to - from) * rate);
  const min = START + nanoseconds(from);
  const time = { min, max: min + nanoseconds((count - 1) / rate), step: nanoseconds(1 / rate) };
  return {
    source_path: `${station}/${from}-${to}-${rate}.h5`,
    dims: ["time"],
    attrs: { station },
    coords: { time: { kind: "time", count, ...time } },
    ...more,
  };
}

const opened: (Server | Catalog)[] = [];

afterEachFile(async () => {
  for (const each of opened.splice(0).reverse()) await each.close();
});

/** With a commit for each list. */
export async function indexOf(...batches: RecordInput[][]): Promise<Catalog> {
  const catalog = await Catalog.open(scratchLocation(), { create: true });
  opened.push(catalog);
  for (const records of batches) await writeBatch(catalog, { records });
  return catalog;
}

export async function served(catalog: Catalog, options?: ServeOptions) {
  const server = await serve(new Index(catalog), options);
  opened.push(server);
  const get = (path: string, init?: RequestInit) => fetch(`${server.url}/api/v1/${path}`, init);
  const json = async (path: string) => (await get(path)).json();
  const refusal = async (path: string) => {
    const response = await get(path);
    return `${response.status} ${(await response.json()).message}`;
  };
  return { ...server, get, json, refusal };
}

export type Served = Awaited<ReturnType<typeof served>>;

/** The rows of every page. `between` runs after each. */
export async function allPages({ json }: Served, path: string, between = async () => {}) {
  const rows = [];
  for (let cursor = ""; ; ) {
    const page = await json(path + cursor);
    rows.push(...page.rows);
    if (page.next === null) return rows;
    cursor = `&cursor=${page.next}`;
    await between();
  }
}

/** These need a parameter, or a server that reads samples. Every other route answers as it is. */
const REFUSED_BARE = {
  describe_set: 400,
  changes: 400,
  made_from: 400,
  waterfall: 403,
  trace: 403,
};

export const bareStatusOf = (path: string): number => REFUSED_BARE[path.split("/").at(-1)!] ?? 200;
