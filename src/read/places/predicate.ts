/** The patches that have channels where the selectors by place ask. */
import { type Along, geometriesInForce } from "../../catalog/features/geometries.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { boundsOf, schemaOf } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import {
  allOf,
  anyOf,
  not,
  oneOf,
  type Predicate,
  present,
  within,
} from "../../engine/predicate.js";
import { invalidInput } from "../../errors.js";
import type { Stretches } from "../../geometry/cable.js";
import { gapsIn } from "../../model/interval.js";
import { coordKey } from "../../model/keys.js";
import type { Store } from "../../store/store.js";
import { unitConverter } from "../../units/convert.js";
import type { Names } from "../selectors/names.js";
import type { Selector } from "../selectors/selector.js";
import { GeometryRules } from "./rules.js";
import { checkPlaceSelectors, stretchesMatching } from "./stretches.js";

/** What one of a coord's units is in a geometry's table. Undefined if they are not a length. */
export const scaleOf = (along: Along, units: string | null | undefined): number | undefined =>
  along === "channel" || !units ? 1 : unitConverter(units, "m")?.(1);

/** What the log says of the patches' channels, in the coord's own units. */
interface Spread {
  latestStart: number;
  earliestEnd: number;
  /** The channels of every patch, if all have the same even ones. */
  grid: { first: number; last: number; step: number } | undefined;
}

function spreadOf(parts: readonly PartSummary[], along: Along): Spread {
  const [starts, ends, steps] = (["min", "max", "step"] as const).map((field) => {
    const key = coordKey(along, "numeric", field);
    let [least, most] = [Infinity, -Infinity];
    for (const part of parts) {
      const schema = schemaOf(part);
      const [column, first] = [schema.get(key), schema.get(coordKey(along, "numeric", "min"))];
      if (!first) continue;
      const isEverywhere = column && part.counts[column.position] === part.counts[first.position];
      const [low = -Infinity, high = Infinity] = ((column && boundsOf(part, column)) ??
        (field === "step" ? [0, 0] : [])) as number[];
      [least, most] = [
        Math.min(least, isEverywhere ? low : Math.min(low, 0)),
        Math.max(most, high),
      ];
    }
    return { least, most };
  });
  const widestStep = Math.max(-steps!.least, steps!.most);
  const isOne =
    [starts!, ends!, steps!].every(({ least, most }) => least === most) && widestStep > 0;
  return {
    latestStart: starts!.most,
    earliestEnd: ends!.least,
    grid: isOne ? { first: starts!.least, last: ends!.least, step: widestStep } : undefined,
  };
}

const spreads = new WeakMap<readonly PartSummary[], Partial<Record<Along, Spread>>>();

function cachedSpread(parts: readonly PartSummary[], along: Along): Spread {
  if (!spreads.has(parts)) spreads.set(parts, {});
  const known = spreads.get(parts)!;
  known[along] ??= spreadOf(parts, along);
  return known[along];
}

/**
 * A patch has a channel in the stretches unless it ends before them, starts after them, or fits in a
 * gap between two. Few gaps could hold a patch, so the test stays small however many there are.
 */
function overlapsAny(stretches: Stretches, along: Along, spread: Spread): Predicate {
  const [low, high] = [coordKey(along, "numeric", "min"), coordKey(along, "numeric", "max")];
  const { grid } = spread;
  const holdsChannel = ({ start, end }: Stretches[number]) => {
    if (!grid) return true;
    const { first, last, step } = grid;
    const spacing = (last - first) / Math.round((last - first) / step) || step;
    const next = first + Math.max(0, Math.ceil((start - first) / spacing)) * spacing;
    return next < end && next < last + step / 2;
  };
  const kept = stretches.filter(holdsChannel);
  if (kept.length === 0 || grid) return kept.length > 0;
  const hull = { start: kept[0]!.start, end: kept.at(-1)!.end };
  const gaps = gapsIn(hull, kept).filter(
    ({ start, end }) => start <= spread.latestStart && end > spread.earliestEnd,
  );
  return allOf([
    within(high, hull.start),
    not(within(low, hull.end)),
    ...gaps.map(({ start, end }) => anyOf([not(within(low, start)), within(high, end)])),
  ]);
}

function hasChannelsIn(stretches: Stretches, along: Along, names: Names, spread: Spread) {
  const unitsKey = coordKey(along, "numeric", "units");
  const stored = [null, ...(names.units.get(unitsKey) ?? [])];
  const isScaled = stored.some((units) => scaleOf(along, units) !== 1);
  if (!isScaled) return overlapsAny(stretches, along, spread);
  return anyOf(
    stored.map((units) => {
      const scale = scaleOf(along, units);
      if (!scale) return false;
      const own = stretches.map(({ start, end }) => ({ start: start / scale, end: end / scale }));
      const hasUnits = units === null ? not(present(unitsKey)) : oneOf(unitsKey, [units]);
      return allOf([hasUnits, overlapsAny(own, along, spread)]);
    }),
  );
}

interface Pinned {
  store: Store;
  snapshot: Snapshot;
}

/** A predicate for each index, since each has its own geometries. */
export async function matchPlaces(
  indexes: readonly Pinned[],
  selectors: readonly Selector[][],
  { names, uncorrected }: { names: Names; uncorrected?: boolean | undefined },
): Promise<Predicate[]> {
  if (uncorrected) {
    throw invalidInput(
      "A geometry is in corrected distances, so uncorrected patches cannot be selected by place.",
    );
  }
  const inForce = indexes.map(({ snapshot }) => geometriesInForce(snapshot));
  checkPlaceSelectors(selectors.flat(), inForce.flat());
  const each = indexes.map(async ({ store, snapshot }, i) => {
    if (selectors[i]!.length === 0) return true;
    const rules = await GeometryRules.of(inForce[i]!, names);
    const tests = rules.all.map(async (rule) => {
      const applies = rules.appliesTo(rule);
      const stretches = applies ? await stretchesMatching(store, rule.record, selectors[i]!) : [];
      if (stretches.length === 0) return false;
      const { along } = rule.record.definition;
      const spread = cachedSpread(snapshot.parts, along);
      return allOf([applies, hasChannelsIn(stretches, along, names, spread)]);
    });
    return anyOf(await Promise.all(tests));
  });
  return Promise.all(each);
}
