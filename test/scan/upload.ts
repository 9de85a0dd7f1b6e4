import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import { openStore } from "../../src/store/open.js";
import { scratchLocation } from "../support/stores.js";

/** Copies a folder's files to a place, by default a new one, and returns it. */
export async function uploaded(folder: string, place = scratchLocation()): Promise<string> {
  const store = await openStore(place);
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  const upload = (path: string) => store.create(path, readFileSync(join(folder, path)));
  await pMap(files, upload, { concurrency: 16 }).finally(() => store.close());
  return store.location;
}
