/** Deals with results whose files have been deleted behind the index's back. */
import type { Catalog } from "../catalog/catalog.js";
import type { Product } from "../catalog/features/products.js";
import { folderLocation, isInArchive } from "../catalog/product-files.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, not, oneOf, type Predicate, present } from "../engine/predicate.js";
import { SpoolhouseError } from "../errors.js";
import { groupBy } from "../model/group-by.js";
import { IS_PATCH } from "../read/query.js";
import { withStore } from "../store/open.js";
import { quoted } from "../wording.js";
import { commitWindows } from "./commit-windows.js";
import { productRowsSql, readWindows } from "./stored-windows.js";
import { slotOf } from "./verdicts.js";

const HAS_FILE = allOf([IS_PATCH, not(present("condition"))]);

const inFolder = (folder: string): Predicate =>
  isInArchive(folder) ? not(present("base_uri")) : oneOf("base_uri", [folder]);

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

interface ListedResult {
  window_id: string;
  source_path: string;
  size_bytes: bigint | null;
}

const RESULT_KEYS = ["window_id", "source_path", "size_bytes"];

/** The sizes of the product's files, by their names, which are unique. */
async function filesIn(catalog: Catalog, name: string, folder: string, options = {}) {
  const sizes = new Map<string, number>();
  const location = folderLocation(folder, catalog.store.location);
  if (location === undefined) return sizes;
  await withStore(location, async (store) => {
    for await (const { key, size } of store.list(`${name}/`, options)) sizes.set(nameOf(key), size);
  });
  return sizes;
}

/**
 * Throws if the folder that results go to has lost all of them. Its disk may only be unmounted, and a
 * job from cron must then neither write in its place nor make years of results again.
 */
export async function checkFolder(catalog: Catalog, snapshot: Snapshot, product: Product) {
  const { name, folders } = product;
  const { store } = catalog;
  const folder = folders.at(-1)!;
  const isOwn = ({ source_path }: ListedResult) =>
    !isInArchive(folder) || source_path.startsWith(`${folder && `${folder}/`}${name}/`);
  const where = allOf([HAS_FILE, inFolder(folder)]);
  const rows = productRowsSql({ store, snapshot, name }, RESULT_KEYS, where);
  if (!rows || (await filesIn(catalog, name, folder, { limit: 1 })).size > 0) return;
  if (!(await queryRows<ListedResult>(store, rows)).some(isOwn)) return;
  throw new SpoolhouseError(
    "source-changed",
    `The files of the product ${quoted(name)} have gone from ${folderLocation(folder, store.location)}. ` +
      "Put them back, or mount their disk. To make them again, give retry=True.",
  );
}

const WINDOWS_A_COMMIT = 10_000;

/** Removes each window that has a file missing or cut short, so that it is due. Gives the latest snapshot. */
export async function dropLostWindows(catalog: Catalog, snapshot: Snapshot, product: Product) {
  const { name, folders } = product;
  const own = { store: catalog.store, snapshot, name };
  const rows = productRowsSql(own, RESULT_KEYS, HAS_FILE);
  if (!rows) return snapshot;
  const listings = await Promise.all(folders.map((folder) => filesIn(catalog, name, folder)));
  const results = await queryRows<ListedResult>(own.store, rows);
  const isWhole = ({ source_path, size_bytes }: ListedResult) =>
    listings.some((sizes) => {
      const size = sizes.get(nameOf(source_path));
      return size !== undefined && size === Number(size_bytes ?? size);
    });
  const lost = new Set(results.flatMap((one) => (isWhole(one) ? [] : one.window_id)));
  if (lost.size === 0) return snapshot;
  const updates = groupBy(await readWindows(own, true), slotOf).flatMap((slot) => {
    const removal = { siblings: slot.map(({ id }) => id), rows: [], inputs: [] };
    return slot.flatMap((window) => (lost.has(window.id) ? { ...window, ...removal } : []));
  });
  for (let first = 0; first < updates.length; first += WINDOWS_A_COMMIT) {
    await commitWindows(catalog, snapshot, product, updates.slice(first, first + WINDOWS_A_COMMIT));
  }
  return catalog.outline();
}
