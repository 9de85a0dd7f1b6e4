/** Fixes the snapshots that a query reads. Every reader starts here. */

import { geometriesInForce } from "../catalog/features/geometries.js";
import { holdsProduct } from "../catalog/features/products.js";
import { isManifest } from "../catalog/layout.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { PartEntry } from "../encode/summary.js";
import { allOf, type Predicate, prune } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import { quoted } from "../wording.js";
import type { Pinned } from "./query.js";
import {
  askedForBy,
  namesProducts,
  type Query,
  type Resolved,
  selectorsFor,
  visibleRows,
} from "./query.js";
import { compileSelectors } from "./selectors/compile.js";
import {
  everyReading,
  isPlaceField,
  type Names,
  namesIn,
  PLACE_PREFIX,
} from "./selectors/names.js";
import type { Selector } from "./selectors/selector.js";
import { checkTimeKind } from "./selectors/times.js";
import { textsIn } from "./selectors/units-beside.js";
import { uncorrectedSnapshot } from "./uncorrected.js";

/** An attr or coord that is really called `session.length` keeps its name. */
export const isSessionField = ({ name }: Selector, { roles }: Names): boolean =>
  name.startsWith("session.") && !roles.has(name);

/** Drops the parts of the products that no selector names, so that their columns show in no answer. */
async function withoutOtherProducts(parts: readonly PartEntry[], selectors: readonly Selector[]) {
  const derived = parts.filter(holdsProduct);
  if (derived.length === 0) return parts;
  const naming = selectors.filter(namesProducts);
  const isNamed = naming.length > 0 && (await compileSelectors(naming, namesIn(derived)));
  const named = new Set(prune(derived, isNamed));
  return parts.filter((part) => named.has(part) || !holdsProduct(part));
}

/** With `isOutline`, the snapshots' manifests are left unread. */
export async function pinQuery(query: Query, isOutline = false): Promise<Pinned> {
  const { catalogs, asOf, includeInvalid, maxSamples, sessionFilters } = query;
  const asStored = await Promise.all(
    catalogs.map(
      (catalog) => query.snapshot ?? (isOutline ? catalog.outline(asOf) : catalog.snapshot(asOf)),
    ),
  );
  const snapshots = query.uncorrected ? asStored.map(uncorrectedSnapshot) : asStored;
  const shownParts = await Promise.all(
    snapshots.map(({ parts }, i) => withoutOtherProducts(parts, selectorsFor(query, i))),
  );
  async function textsOf(key: string): Promise<string[]> {
    const each = catalogs.map(async (catalog, i) => {
      const listed = await catalog.withParts({ ...snapshots[i]!, parts: shownParts[i]! });
      return textsIn(catalog.store, listed.parts, key);
    });
    return [...new Set((await Promise.all(each)).flat())];
  }
  const names = { ...namesIn(shownParts.flat()), textsOf };
  if (snapshots.some(({ parts }) => parts.length > 0)) {
    for (const selector of query.selectors) checkTimeKind(selector, names);
  }

  for (const { name } of query.selectors) {
    const isColumn = (snapshot: Snapshot) =>
      geometriesInForce(snapshot).some(({ definition }) => definition.columns.includes(name));
    if (!snapshots.some(isColumn) || everyReading(names, name).length > 0) continue;
    throw invalidInput(
      `No patch has ${quoted(name)}, but a geometry has. Select by ${quoted(PLACE_PREFIX + name)}.`,
    );
  }

  const isOnPlace = (selector: Selector) => isPlaceField(selector, names);
  const own = await Promise.all(
    (query.ownSelectors ?? []).map((selectors) =>
      compileSelectors(
        selectors.filter((one) => !isOnPlace(one)),
        names,
      ),
    ),
  );

  /** For each index, the patches that have channels at the places asked for. */
  async function atPlaces(selectors: readonly Selector[]): Promise<Predicate[]> {
    const asked = catalogs.map((_, i) =>
      selectorsFor({ ...query, selectors }, i).filter(isOnPlace),
    );
    if (asked.flat().length === 0) return [];
    const { matchPlaces } = await import("./places/predicate.js");
    const indexes = snapshots.map((snapshot, i) => ({ store: catalogs[i]!.store, snapshot }));
    return matchPlaces(indexes, asked, { names, uncorrected: query.uncorrected });
  }

  const current = await Promise.all(
    shownParts.map((parts, i) =>
      parts.some(holdsProduct) ? query.currentRows?.(catalogs[i]!, asStored[i]!, parts) : true,
    ),
  );

  const pin = (levels: Predicate): Pinned => ({
    names,
    async filter(selectors, rules = {}) {
      const onSessions = selectors.filter((selector) => isSessionField(selector, names));
      const others = selectors.filter((selector) => !onSessions.includes(selector));
      const onRows = others.filter((selector) => !isOnPlace(selector));
      const matches = [await compileSelectors(onRows, names), levels, query.where ?? true];
      const places = await atPlaces(others);
      if (onSessions.length > 0) {
        matches.push(
          await sessionFilters.inMatchingSessions(pin(true), { onSessions, others }, rules),
        );
      }
      return snapshots.map((snapshot, i) => ({
        store: catalogs[i]!.store,
        snapshot,
        sets: async () => (await catalogs[i]!.ledger(snapshot)).sets,
        parts: shownParts[i]!,
        retractions: snapshot.retractions,
        where: allOf([
          visibleRows(snapshot, includeInvalid),
          askedForBy(selectorsFor(query, i)),
          own[i] ?? true,
          current[i] ?? true,
          ...matches,
          places[i] ?? true,
        ]),
      }));
    },
  });

  if (maxSamples === undefined) return pin(true);
  return pin(await sessionFilters.inChosenLevels(pin(true), query.selectors, maxSamples));
}

export const resolveQuery = async (query: Query): Promise<Resolved> =>
  resolved(query, await pinQuery(query));

/**
 * For a reader of the matching rows alone. A manifest that has none of them is left unread, and
 * stays among the parts only so that the index's columns are known.
 */
export async function resolveMatches(query: Query): Promise<Resolved> {
  const { selectors, maxSamples, uncorrected, catalogs } = query;
  const readsOtherRows =
    maxSamples !== undefined || selectors.some(({ name }) => name.startsWith("session."));
  if (readsOtherRows || uncorrected) return resolveQuery(query);
  const outline = await resolved(query, await pinQuery(query, true));
  const perIndex = outline.perIndex.map(async (filtered, i) => {
    const manifests = prune(filtered.parts.filter(isManifest), filtered.where);
    const snapshot = await catalogs[i]!.withParts(filtered.snapshot, manifests);
    return {
      ...filtered,
      snapshot,
      parts: await withoutOtherProducts(snapshot.parts, selectorsFor(query, i)),
    };
  });
  return { ...outline, perIndex: await Promise.all(perIndex) };
}

async function resolved({ selectors, limit }: Query, { names, filter }: Pinned): Promise<Resolved> {
  const selected = selectors.flatMap((selector) =>
    isSessionField(selector, names) || isPlaceField(selector, names) ? [] : [selector.name],
  );
  return { perIndex: await filter(selectors), names, selected, limit };
}
