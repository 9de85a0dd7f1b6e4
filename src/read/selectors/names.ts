/** Finds the columns that a selector's name stands for. */

import { distance } from "fastest-levenshtein";
import { pathKeyOver } from "../../encode/path-attrs.js";
import { distinctSchemas } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import { allOf, anyOf, not, type Predicate, present } from "../../engine/predicate.js";
import { invalidInput } from "../../errors.js";
import { attrKey, type ColumnRole, coordKey, roleOf } from "../../model/keys.js";
import { PROMOTED_ATTRS } from "../../model/record.js";
import type { TypeName } from "../../model/types.js";
import { quoted } from "../../wording.js";

/** Fields of patches and sources that selectors may name. */
export const SELECTABLE_FIELDS = [
  "base_uri",
  "source_path",
  "source_format",
  "format_version",
  "source_patch_id",
  "mtime_ns",
  "size_bytes",
  "fingerprint",
  "set",
  "condition",
  "dims",
  "shape",
  "correction_ids",
];

/** Selectors by place name a geometry's columns after this. */
export const PLACE_PREFIX = "geometry.";

/** An attr or coord that is really called `geometry.depth` keeps its name. */
export const isPlaceField = ({ name }: { name: string }, { roles }: Names): boolean =>
  name.startsWith(PLACE_PREFIX) && !roles.has(name);

const PROMOTED_KEYS = [
  ...PROMOTED_ATTRS.map((name) => attrKey(name, "str")),
  ...(["time", "numeric"] as const).flatMap((kind) =>
    (["min", "max", "step", "count", "units"] as const).map((field) =>
      coordKey(kind === "time" ? "time" : "distance", kind, field),
    ),
  ),
];

/** The attrs and coords that some patch has, and the promoted ones. */
export interface Names {
  roles: ReadonlyMap<string, readonly ColumnRole[]>;
  /** The distinct values of each column of units. */
  units: ReadonlyMap<string, ReadonlySet<string>>;
  /**
   * The distinct values of any column of text, for units that are an attr of their own. Without it,
   * a test that needs them passes every row that it might, which is enough for pruning.
   */
  textsOf?: ((key: string) => Promise<readonly string[]>) | undefined;
}

export function namesIn(parts: readonly Pick<PartSummary, "columns">[]): Names {
  const byKey = new Map(PROMOTED_KEYS.map((key) => [key, roleOf(key)]));
  const units = new Map<string, Set<string>>();
  for (const schema of distinctSchemas(parts)) {
    for (const [key, { role, stored }] of schema) {
      if (role.scope !== "fixed") byKey.set(key, role);
      for (const unit of stored.units ?? [])
        units.set(key, (units.get(key) ?? new Set()).add(unit));
    }
  }
  const roles = new Map<string, ColumnRole[]>();
  for (const role of byKey.values()) roles.set(role.name, [...(roles.get(role.name) ?? []), role]);
  return { roles, units };
}

/** One value or, for a coord, its span: a range matches if it overlaps [low, high]. */
export interface SelectorTarget {
  role: ColumnRole;
  type: TypeName;
  low: string;
  high: string;
  unitsKey?: string | undefined;
  /**
   * Holds for the rows in which the name means this column, because they lack any column that takes
   * precedence.
   */
  guard: Predicate;
}

const single = (role: ColumnRole, unitsKey?: string): SelectorTarget => {
  return { role, type: role.type, low: role.key, high: role.key, unitsKey, guard: true };
};

const lacksAll = (targets: readonly SelectorTarget[]): Predicate =>
  allOf(targets.map((target) => not(present(target.low))));

/** `first` where a row has it, and `second` elsewhere. */
function orElse(
  first: readonly SelectorTarget[],
  second: readonly SelectorTarget[],
): SelectorTarget[] {
  const guard = lacksAll(first);
  return [
    ...first,
    ...second.map((target) => ({ ...target, guard: allOf([target.guard, guard]) })),
  ];
}

export function attrTargets(names: Names, name: string): SelectorTarget[] {
  const roles = names.roles.get(name) ?? [];
  const targets = roles.flatMap((role) => {
    if ((role.scope !== "attr" && role.scope !== "path") || role.field) return [];
    const target = single(role, role.kind === "quantity" ? `${role.key}:units` : undefined);
    const hiding = roles.find(({ key }) => key === pathKeyOver(role.key));
    return [hiding ? { ...target, guard: not(present(hiding.key)) } : target];
  });
  return targets.sort((a, b) => Number(a.role.scope === "attr") - Number(b.role.scope === "attr"));
}

function coordTargets(names: Names, name: string, field?: string): SelectorTarget[] {
  return (names.roles.get(name) ?? []).flatMap((role) => {
    if (role.scope !== "coord" || role.field !== (field ?? "min")) return [];
    const unitsKey = role.type === "float" ? coordKey(name, role.kind, "units") : undefined;
    const target = single(role, unitsKey);
    return [field ? target : { ...target, high: coordKey(name, role.kind, "max") }];
  });
}

function coordFieldTargets(names: Names, name: string): SelectorTarget[] {
  const dot = name.lastIndexOf(".");
  return dot < 0 ? [] : coordTargets(names, name.slice(0, dot), name.slice(dot + 1));
}

function unknownName(names: Names, name: string): Error {
  if (isPlaceField({ name }, names)) {
    return invalidInput(
      `${quoted(name)} belongs to channels, not to whole patches, so it cannot be used here. ` +
        "It can select the patches of an index, before any are sliced or joined.",
    );
  }
  const stem = name.replace(/^(attr|coord)\./, "");
  const known = [...names.roles].flatMap(([known, roles]) => [
    known,
    ...roles.flatMap((role) => (role.scope === "coord" ? [`${known}.${role.field}`] : [])),
  ]);
  const nearest = [...new Set([...SELECTABLE_FIELDS, ...known])]
    .map((known) => {
      const [a, b] = [stem.slice(0, 100).toLowerCase(), known.toLowerCase()];
      return { known, cost: b.includes(a) ? 1.5 : distance(a, b) };
    })
    .sort((a, b) => a.cost - b.cost)
    .slice(0, 3)
    .map(({ known }) => quoted(known));
  return invalidInput(
    `No patch has ${quoted(name)}. The nearest names are ${nearest.join(", ")}; ` +
      "`spoolhouse fields` lists them all.",
  );
}

/** What the name may stand for, in order of precedence. */
function readingsOf(names: Names, name: string): SelectorTarget[][] {
  if (SELECTABLE_FIELDS.includes(name)) return [[single(roleOf(name))]];
  const [, scope, rest = ""] = /^(attr|coord)\.(.*)$/s.exec(name) ?? [];
  return [
    scope === "attr" ? attrTargets(names, rest) : [],
    scope === "coord" ? coordTargets(names, rest) : [],
    scope === "coord" ? coordFieldTargets(names, rest) : [],
    orElse(attrTargets(names, name), coordTargets(names, name)),
    coordFieldTargets(names, name),
  ];
}

/** In each row, the first reading that the row has. Empty for a name that no patch has. */
export const everyReading = (names: Names, name: string): SelectorTarget[] =>
  readingsOf(names, name).reduce(orElse);

/** Throws, with the nearest names, for a name that no patch has. */
export function resolveName(names: Names, name: string): SelectorTarget[] {
  const targets = readingsOf(names, name).find((reading) => reading.length > 0);
  if (!targets) throw unknownName(names, name);
  return targets;
}

/** The rows that have the name. */
export const hasAny = (targets: readonly SelectorTarget[]): Predicate =>
  anyOf(targets.map((target) => present(target.low)));
