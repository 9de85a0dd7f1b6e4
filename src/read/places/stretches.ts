/** The stretches of a cable that selectors such as `geometry.near` and `geometry.zone` ask for. */
import type { GeometryRecord } from "../../catalog/features/geometries.js";
import { nullVector, setValue } from "../../encode/records/rows.js";
import { matchingRows } from "../../engine/matching-rows.js";
import { invalidInput } from "../../errors.js";
import {
  type Cable,
  DIRECTIONS,
  type Stretches,
  unitsOfColumn,
  withDirections,
} from "../../geometry/cable.js";
import { parseCircle } from "../../geometry/circle.js";
import { loadCable } from "../../geometry/stored.js";
import { isMeasure, type Label, labelType, MEASURE_UNITS } from "../../geometry/table.js";
import { type Circle, metresBetween } from "../../geometry/track.js";
import { gapsIn, intersectionOf, unionOf } from "../../model/interval.js";
import { attrKey, roleOf } from "../../model/keys.js";
import type { AttrKind } from "../../model/record.js";
import { layoutOf } from "../../model/types.js";
import type { Store } from "../../store/store.js";
import { quoted } from "../../wording.js";
import { matchTargets } from "../selectors/compile.js";
import { endsOf, floatEnds } from "../selectors/match-values.js";
import { namesIn, PLACE_PREFIX, type SelectorTarget } from "../selectors/names.js";
import type { Selector } from "../selectors/selector.js";

export const NEAR = "near";

const columnOf = ({ name }: Selector): string => name.slice(PLACE_PREFIX.length);

/** What selectors can name in a geometry with these columns. */
export const selectableIn = ({ definition }: GeometryRecord): string[] => [
  ...(definition.circle ? [NEAR] : []),
  ...withDirections(definition.columns),
];

function circlesOf({ name, terms }: Selector): Circle[] {
  return terms
    .flatMap((term) => (term.type === "pair" ? term.terms : [term]))
    .map((term) => parseCircle(name, term.type === "value" ? term.value.text : ""));
}

/** Throws for a column that no geometry has, and for a circle that makes no sense. */
export function checkPlaceSelectors(selectors: readonly Selector[], all: GeometryRecord[]): void {
  const known = new Set(all.flatMap(selectableIn));
  for (const selector of selectors) {
    const isNear = columnOf(selector) === NEAR;
    if (isNear) circlesOf(selector);
    if (known.has(columnOf(selector))) continue;
    const names = [...known].map((name) => PLACE_PREFIX + name).join(", ");
    const cause =
      all.length === 0
        ? "the index has no geometry. Give it one with `spoolhouse geometry set`, or set_geometry"
        : isNear
          ? "no geometry has latitudes. Set it again, and give the crs of its x and y"
          : `no geometry has that column. There are ${names}`;
    throw invalidInput(`Cannot select by ${quoted(selector.name)}: ${cause}.`);
  }
}

/** The kind of column that a selector by place tests, as far as its name tells. */
export function placeTargets(selector: Selector): SelectorTarget[] {
  const name = columnOf(selector);
  return [targetOf(isMeasure(name) || unitsOfColumn(name) ? "float" : "str")];
}

function targetOf(kind: AttrKind): SelectorTarget {
  const role = roleOf(attrKey("label", kind));
  return { role, type: role.type, low: role.key, high: role.key, guard: true };
}

const LABEL_KINDS = { string: "str", number: "float", boolean: "bool" } as const;

/** Labels are matched as attrs are, with the same globs, regexes and ranges. */
async function matchingLabels(selector: Selector, labels: readonly (Label | null)[]) {
  const distinct = [...new Set(labels)].filter((label) => label !== null);
  const target = targetOf(LABEL_KINDS[labelType(distinct)]);
  const { role } = target;
  const where = await matchTargets({ ...selector, negated: false }, [target], namesIn([]));
  const vector = nullVector(layoutOf(role.type), distinct.length);
  for (const [row, label] of distinct.entries()) setValue(vector, row, label);
  const batch = { rows: distinct.length, columns: new Map([[role.key, vector]]) };
  const matched = await matchingRows(where, batch);
  return new Set<Label | null>(distinct.filter((_, row) => matched[row]));
}

function rangesOf({ name, terms }: Selector, units: string | null) {
  return terms.map((term) => {
    const ends = endsOf(term);
    const [low = -Infinity, high = Infinity] = (ends && floatEnds(ends, units)) ?? [NaN];
    if (low <= high) return [low, high] as const;
    throw invalidInput(
      Number.isNaN(low)
        ? `${name} holds numbers${units ? `, in ${units}` : " with no units"}. Give a range, such as ${name}=100..200.`
        : `${name}: the range is backwards; put the lower end first.`,
    );
  });
}

async function stretchesOf(cable: Cable, selector: Selector): Promise<Stretches> {
  const name = columnOf(selector);
  const column = cable.column(name === NEAR ? "latitude" : name);
  const units = unitsOfColumn(name);
  let found: Stretches;
  if (name === NEAR) found = circlesOf(selector).flatMap((circle) => cable.near(circle));
  else if (column.isMeasure) {
    found = rangesOf(selector, units).flatMap((ends) => cable.whereBetween(name, ...ends));
  } else if (units) {
    const ranges = rangesOf(selector, units);
    const holds = (value: number) => ranges.some(([low, high]) => low <= value && value <= high);
    found = cable.whereLabel(name, (label) => typeof label === "number" && holds(label));
  } else {
    const matched = await matchingLabels(selector, column.values);
    found = cable.whereLabel(name, (label) => matched.has(label));
  }
  const all = unionOf(found);
  return selector.negated ? gapsIn(cable.extent(name === NEAR ? "latitude" : name), all) : all;
}

/** Whether the log shows that no channel of the geometry matches, so that its table need not be read. */
function isRuledOut(record: GeometryRecord, selector: Selector): boolean {
  if (!selectableIn(record).includes(columnOf(selector))) return true;
  if (columnOf(selector) !== NEAR || selector.negated) return false;
  const own = record.definition.circle!;
  return circlesOf(selector).every((one) => metresBetween(one, own) > one.radius + own.radius);
}

function columnsRead(selector: Selector): string[] {
  const name = columnOf(selector);
  if (DIRECTIONS.includes(name)) return [name, ...Object.keys(MEASURE_UNITS)];
  return [NEAR, "latitude", "longitude"].includes(name) ? ["latitude", "longitude"] : [name];
}

const ANSWERS_KEPT = 64;

/** Every step of a query asks the same, and so does the query for the next window. */
const answers = new WeakMap<Cable, Map<string, Stretches>>();

/** Where all the selectors hold. There must be at least one. */
export async function stretchesMatching(
  store: Store,
  record: GeometryRecord,
  selectors: readonly Selector[],
): Promise<Stretches> {
  if (selectors.some((selector) => isRuledOut(record, selector))) return [];
  const cable = await loadCable(store, record.definition, selectors.flatMap(columnsRead));
  const key = JSON.stringify(selectors);
  const known = answers.get(cable) ?? new Map<string, Stretches>();
  if (known.has(key)) return known.get(key)!;
  const each = await Promise.all(selectors.map((selector) => stretchesOf(cable, selector)));
  if (known.size >= ANSWERS_KEPT) known.clear();
  answers.set(cable, known.set(key, each.reduce(intersectionOf)));
  return known.get(key)!;
}
