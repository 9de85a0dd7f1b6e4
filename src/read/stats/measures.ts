/** What `stats` measures. */

import { allOf, not, oneOf, type Predicate, present, within } from "../../engine/predicate.js";
import { sqlName } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { parseDuration } from "../../model/time.js";
import { bareUnitFor, unitConverter } from "../../units/convert.js";
import { quoted } from "../../wording.js";
import { type Names, resolveName, type SelectorTarget } from "../selectors/names.js";
import type { Amount, HistogramBin, Stat } from "./aggregate.js";
import { floorSql } from "./groups.js";

/** One stored column in one unit. */
export interface Measure extends Pick<Stat, "name" | "kind" | "units"> {
  keys: string[];
  where: Predicate;
  valueSql: string;
  bins: { sql: string; edges(cell: Amount): Omit<HistogramBin, "count"> } | undefined;
}

export const PATCH_COUNT: Measure = {
  name: null,
  kind: null,
  units: null,
  keys: [],
  where: true,
  valueSql: "NULL::DOUBLE",
  bins: undefined,
};

/** Bins start at multiples of the width, so those of different indexes line up. */
function binsOf(name: string, kind: Stat["kind"], value: string, given: string): Measure["bins"] {
  const isExact = kind === "time" || kind === "duration";
  const width = (isExact ? parseDuration(given) : Number(given)) ?? 0;
  if (!(width > 0 && width < Infinity)) {
    const example = isExact ? "a length of time, such as 10m" : "a number above 0";
    throw invalidInput(`${name}: the width of a bin is ${example}, not ${quoted(given)}.`);
  }
  if (typeof width === "bigint" || (kind === "int" && Number.isInteger(width))) {
    const edges = (from: bigint) => ({ from, to: from + BigInt(width) });
    return { sql: floorSql(value, BigInt(width)), edges };
  }
  // Rounded first, or 0.3 would fall in the bin below 3 × 0.1.
  const edge = (bin: number): number => Number((bin * width).toPrecision(15)) + 0;
  return {
    sql: `floor(round(${value}::DOUBLE / ${width}::DOUBLE, 9))`,
    edges: (bin: number) => ({ from: edge(bin), to: edge(bin + 1) }),
  };
}

/** Lengths are measured in metres and frequencies in hertz. Other units are kept apart. */
async function unitChoices({ unitsKey }: SelectorTarget, names: Names) {
  const unitless = { where: !unitsKey || not(present(unitsKey)), units: null, scale: 1 };
  const stored = [...(names.units.get(unitsKey ?? "") ?? [])];
  if (stored.length === 0) return [unitless];
  return [
    unitless,
    ...stored.map((unit) => {
      const units = bareUnitFor(unit);
      return { where: oneOf(unitsKey!, [unit]), units, scale: unitConverter(unit, units)!(1) };
    }),
  ];
}

export async function measuresOf(names: Names, name: string, width?: string): Promise<Measure[]> {
  const all = resolveName(names, name);
  const targets = all.filter(
    ({ type, low, high }) => low === high && ["int", "float", "time", "duration"].includes(type),
  );
  if (targets.length === 0) {
    const advice = all.some(({ role }) => role.scope === "coord" && role.kind !== "str")
      ? `Name one of its fields, such as ${name}.min, ${name}.max or ${name}.count.`
      : "Group by it instead.";
    throw invalidInput(`${quoted(name)} is not a number, a time or a duration. ${advice}`);
  }
  const measures: Measure[] = [];
  for (const target of targets) {
    const kind = target.type as Stat["kind"];
    for (const { where, units, scale } of await unitChoices(target, names)) {
      const valueSql = `(${sqlName(target.low)}${scale === 1 ? "" : ` * ${scale}::DOUBLE`})`;
      measures.push({
        name,
        kind,
        units,
        keys: [target.low],
        where: allOf([target.guard, where, within(target.low)]),
        valueSql,
        bins: width === undefined ? undefined : binsOf(name, kind, valueSql, width),
      });
    }
  }
  return measures;
}
