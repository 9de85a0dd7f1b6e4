import { duckdbApi } from "../engine/duckdb.js";

/** Loads the libraries that most questions need. It opens nothing, so settings may still change. */
export async function preload(): Promise<void> {
  duckdbApi();
  await import("../encode/arrow.js");
}
