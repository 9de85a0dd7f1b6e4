/** Geometries as plain data. */
import {
  type GeometryRecord,
  geometriesInForce,
  geometriesOf,
} from "../../catalog/features/geometries.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { allOf, type Predicate } from "../../engine/predicate.js";
import { invalidInput } from "../../errors.js";
import { type Cable, unitsOfColumn } from "../../geometry/cable.js";
import { loadCable } from "../../geometry/stored.js";
import { type Label, labelType } from "../../geometry/table.js";
import type { Nanoseconds } from "../../model/record.js";
import { compareValues } from "../../model/text-order.js";
import { resolveQuery } from "../pin-query.js";
import type { Query, Resolved } from "../query.js";
import { countPatches } from "../select.js";
import { PLACE_PREFIX } from "../selectors/names.js";
import { GeometryRules } from "./rules.js";
import { NEAR, selectableIn } from "./stretches.js";

export interface Geometry {
  id: number;
  status: "active" | "reverted";
  reason: string | null;
  selectors: string[];
  /** `distance`, or `channel` for patches that have no distances. */
  along: string;
  rows: number;
  columns: string[];
  time: Nanoseconds;
  version: number;
  reverted: Nanoseconds | null;
  reverted_version: number | null;
  revert_reason: string | null;
}

/** All geometries, including reverted ones. Where two apply, the later wins. */
export const listGeometries = (snapshot: Snapshot): Geometry[] =>
  geometriesOf(snapshot).map(({ id, definition, made, reverted }) => ({
    id,
    status: reverted ? "reverted" : "active",
    reason: made.reason ?? null,
    selectors: [...definition.selectors],
    along: definition.along,
    rows: definition.rows,
    columns: [...definition.columns],
    time: made.timeNs,
    version: made.version,
    reverted: reverted?.timeNs ?? null,
    reverted_version: reverted?.version ?? null,
    revert_reason: reverted?.reason ?? null,
  }));

export interface PlacedCable {
  record: GeometryRecord;
  cable: Cable;
  /** The query, narrowed to the patches that have this geometry. */
  query: Query;
}

export function countWhere(resolved: Resolved, test: Predicate): Promise<number> {
  const index = resolved.perIndex[0]!;
  return countPatches({ ...resolved, perIndex: [{ ...index, where: allOf([index.where, test]) }] });
}

const rulesOf = ({ perIndex, names }: Resolved) =>
  GeometryRules.of(geometriesInForce(perIndex[0]!.snapshot), names);

/** The geometries that some matching patch has, oldest first. */
export async function cablesOf(query: Query): Promise<PlacedCable[]> {
  if (query.catalogs.length > 1) {
    throw invalidInput("Geometries come from one index at a time. Leave out `also`.");
  }
  if (query.uncorrected) return [];
  const all = await resolveQuery(query);
  const rules = await rulesOf(all);
  const found: PlacedCable[] = [];
  for (const rule of rules.all) {
    const where = rules.appliesTo(rule);
    if ((await countWhere(all, where)) === 0) continue;
    const { record } = rule;
    const { store, snapshot } = all.perIndex[0]!;
    const cable = await loadCable(store, record.definition);
    found.push({ record, cable, query: { ...query, snapshot, where } });
  }
  return found;
}

const FIELD_KINDS = { string: "str", number: "float", boolean: "bool" } as const;

/** What `fields` says of the geometries' columns. */
export async function placeFields(resolved: Resolved) {
  const rules = await rulesOf(resolved);
  const byName = new Map<string, { kind: string; patches: number; ends: Label[] }>();
  for (const rule of rules.all) {
    const patches = await countWhere(resolved, rules.appliesTo(rule));
    if (patches === 0) continue;
    const cable = await loadCable(resolved.perIndex[0]!.store, rule.record.definition);
    for (const name of selectableIn(rule.record)) {
      const stored =
        cable.table.measures.get(name) ?? (name === NEAR ? [] : cable.column(name).values);
      const values = Array.from<Label | null>(stored).filter(
        (value) => value !== null && !Number.isNaN(value),
      ) as Label[];
      const kind = unitsOfColumn(name) ? "float" : FIELD_KINDS[labelType(values)];
      const key = `${name} ${kind}`;
      const known = byName.get(key) ?? { kind, patches: 0, ends: [] };
      const all = known.ends.concat(values);
      const extreme = (sign: number) =>
        all.reduce((a, b) => (sign * compareValues(a, b) > 0 ? a : b));
      const ends = all.length > 0 ? [extreme(-1), extreme(1)] : [];
      byName.set(key, { kind, patches: known.patches + patches, ends });
    }
  }
  return [...byName].map(([key, { kind, patches, ends }]) => {
    const name = key.split(" ")[0]!;
    const [min = null, max = null] = ends.map(String);
    return {
      name: PLACE_PREFIX + name,
      scope: "geometry" as const,
      kind: kind as "str" | "float" | "bool",
      units: unitsOfColumn(name),
      patches,
      min,
      max,
    };
  });
}
