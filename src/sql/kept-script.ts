import { readCommit } from "../catalog/log.js";
import type { Store } from "../store/store.js";
import { duckdbScript } from "./script.js";

export const SCRIPT_KEY = "init.sql";

/** Leaves a copy of the DuckDB script in an index, unless it has one. */
export async function keepInitScript(store: Store): Promise<void> {
  const { id } = await readCommit({ store, schemas: new Map() }, 0);
  await store.create(SCRIPT_KEY, Buffer.from(duckdbScript({ location: store.location, id })));
}
