/** A number's units may be a second attr, as `gauge_length_units` is for `gauge_length`. */
import { boundsOf, schemaOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { allOf, anyOf, oneOf, type Predicate, present, within } from "../../engine/predicate.js";
import { SQL, sqlName } from "../../engine/sql.js";
import type { Store } from "../../store/store.js";
import { quoted } from "../../wording.js";
import { BACKWARDS, type Match, Mismatch } from "./match.js";
import { type Ends, floatEnds } from "./match-values.js";
import { attrTargets, type Names, type SelectorTarget } from "./names.js";
import { parseMeasure } from "./numbers.js";

/** The distinct values of a column of text. Only parts in which it varies are read. */
export async function textsIn(store: Store, parts: readonly PartEntry[], key: string) {
  const texts = new Set<string>();
  const mixed = parts.filter((part) => {
    const column = schemaOf(part).get(key);
    const [min, max] = (column && boundsOf(part, column)) ?? [];
    if (min !== undefined && min === max) texts.add(min as string);
    return column && (min === undefined || min !== max);
  });
  if (mixed.length === 0) return [...texts];
  const { queryRows } = await import("../../engine/duckdb.js");
  const { relationSql } = await import("../../engine/relation.js");
  const rows = relationSql(
    store,
    { parts: mixed, retractions: [] },
    { columns: [key], where: present(key) },
  );
  const found = await queryRows<{ text: string }>(
    store,
    SQL`SELECT DISTINCT ${sqlName(key)} AS text FROM (${rows})`,
  );
  return [...new Set([...texts, ...found.map(({ text }) => text)])];
}

/** Where the target's units are, if these ends have units that must be converted to them. */
export function unitsBeside(
  { role, type, unitsKey }: SelectorTarget,
  ends: Ends,
  names: Names,
): SelectorTarget[] {
  const hasUnits = ends.some((end) => parseMeasure(end?.text ?? "")?.units);
  if (!hasUnits || unitsKey || role.scope !== "attr" || (type !== "int" && type !== "float"))
    return [];
  return attrTargets(names, `${role.name}_units`).filter(({ type }) => type === "str");
}

/** The range is converted to each stored unit, so that bounds still prune. */
export async function matchWithUnits(
  target: SelectorTarget,
  ends: Ends,
  { names, beside }: { names: Names; beside: SelectorTarget[] },
): Promise<Match> {
  if (!names.textsOf) return present(target.low);
  const stored: string[] = [];
  const choices: Predicate[] = [];
  for (const { low: key, guard } of beside) {
    for (const units of await names.textsOf(key)) {
      stored.push(units);
      const [min, max] = floatEnds(ends, units) ?? [];
      if (min === undefined && max === undefined) continue;
      if (min! > max!) return BACKWARDS;
      choices.push(allOf([guard, oneOf(key, [units]), between(target, min, max)]));
    }
  }
  if (choices.length > 0) return anyOf(choices);
  return new Mismatch(`it holds numbers in ${stored.map(quoted).join(" or ")}`);
}

function between({ type, low }: SelectorTarget, min = -Infinity, max = Infinity): Predicate {
  if (type === "float") return within(low, min, max);
  const whole = (value: number) => BigInt(Math.min(Math.max(value, -(2 ** 62)), 2 ** 62));
  return within(low, whole(Math.ceil(min)), whole(Math.floor(max)));
}
