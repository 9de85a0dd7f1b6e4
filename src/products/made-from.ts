/** The sources that a product's patches were made from. */
import { productNamed } from "../catalog/features/products.js";
import { isRetained } from "../catalog/snapshot.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, oneOf } from "../engine/predicate.js";
import { SQL } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import { groupBy } from "../model/group-by.js";
import { byStart } from "../model/interval.js";
import type { Nanoseconds } from "../model/record.js";
import { formatTime } from "../model/time.js";
import { resolveQuery } from "../read/pin-query.js";
import { IS_DERIVED, namesProducts, type Query } from "../read/query.js";
import { filteredSql } from "../read/select.js";
import { quoted } from "../wording.js";
import { inputQuery } from "./inputs.js";
import { windowPlanner } from "./planned-windows.js";
import { checkRowwise } from "./rowwise.js";
import { readWindows, type StoredWindow } from "./stored-windows.js";
import { hasInputsOf, slotOf } from "./verdicts.js";
import { wholeWindows } from "./windows.js";

/** One source that went into one window. */
export interface WindowSource {
  product: string;
  station: string | null;
  start: Nanoseconds;
  end: Nanoseconds;
  base_uri: string | null;
  source_path: string;
  fingerprint: string | null;
  /** The snapshot in which the source has this path and these samples. */
  version: number;
}

const WINDOWS_AT_ONCE = 64;

/** Plans the windows again in one snapshot. Those whose inputs were others then are left out. */
async function sourcesAt(
  query: Query,
  version: number,
  name: string,
  windows: readonly StoredWindow[],
) {
  const catalog = query.catalogs[0]!;
  const snapshot = await catalog.snapshot(version);
  const product = productNamed(snapshot, name)!;
  const { recipe } = product;
  const input = inputQuery(catalog, snapshot, product);
  const planned = await windowPlanner(input, recipe)(wholeWindows(windows, recipe.everyNs));
  const found = new Map<StoredWindow, WindowSource[]>();
  for (const window of windows) {
    const plan = planned.find((one) => slotOf(one) === slotOf(window) && hasInputsOf(window, one));
    if (!plan) continue;
    const { start, end, codes } = window;
    const patches = plan.pieces.flatMap(({ members }) => members.map(({ patch }) => patch));
    const sources = groupBy(patches, ({ path }) => path).map(([patch]) => {
      const { base_uri = null, source_path, fingerprint = null } = patch!.record;
      const source = { base_uri, source_path, fingerprint, version };
      return { product: name, station: codes.station ?? null, start, end, ...source };
    });
    found.set(window, sources);
  }
  return found;
}

/**
 * A window keeps only a digest of its inputs. So they are planned again: in the query's snapshot, which
 * has their present paths, or if they have changed, in the snapshot that the window was made from.
 */
export async function* madeFrom(query: Query): AsyncIterable<WindowSource> {
  checkRowwise(query, "Sources are traced");
  if (!query.selectors.some(namesProducts)) {
    throw invalidInput("Select a product's patches first, as with set=NAME.");
  }
  const filtered = (await resolveQuery(query)).perIndex[0]!;
  const { store, snapshot } = filtered;
  const rows = filteredSql({ ...filtered, where: allOf([filtered.where, IS_DERIVED]) }, [
    "set",
    "window_id",
  ]);
  const products = await queryRows<{ name: string; ids: string[] }>(
    store,
    SQL`SELECT "set" AS name, list_sort(list(DISTINCT window_id)) AS ids FROM (${rows}) GROUP BY name ORDER BY name`,
  );
  for (const { name, ids } of products) {
    for (let first = 0; first < ids.length; first += WINDOWS_AT_ONCE) {
      const some = oneOf("window_id", ids.slice(first, first + WINDOWS_AT_ONCE));
      const windows = (await readWindows({ store, snapshot, name }, some)).sort(byStart);
      const found = await sourcesAt(query, snapshot.version, name, windows);
      const outdated = windows.filter((window) => !found.has(window));
      for (const alike of groupBy(outdated, ({ planned }) => String(planned))) {
        const { planned } = alike[0]!;
        if (!isRetained(planned, query.catalogs[0]!.lastSeen)) continue;
        for (const [window, sources] of await sourcesAt(query, planned, name, alike))
          found.set(window, sources);
      }
      for (const window of windows) {
        if (!found.has(window)) {
          throw invalidInput(
            `The window of ${quoted(name)} at ${formatTime(window.start)} is outdated, and vacuum has ` +
              `removed version ${window.planned}, which it was made from. Derive it again.`,
          );
        }
        yield* found.get(window)!;
      }
    }
  }
}
