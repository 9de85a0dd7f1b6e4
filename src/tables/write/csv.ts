import { stringify } from "csv-stringify/sync";
import { roleOf } from "../../model/keys.js";
import { formatTime, NS_PER_SECOND } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { guard } from "../csv-text.js";
import { kindOfText } from "../read/cells.js";
import { KNOWN_COORDS, type Meaning, meaningsOf, usualKind } from "../read/meanings.js";
import { mapCells, type Table, type TableColumn } from "../table.js";

/** Whether `append` would read a column of this meaning as the one with this key. */
function readsBack(key: string, meaning: Meaning, all: readonly Meaning[]): boolean {
  const role = roleOf(key) as Meaning;
  const { scope, name, kind, field } = meaning;
  if (scope !== role.scope || name !== role.name || field !== role.field) return false;
  if (kind || scope === "fixed") return kind === role.kind;
  if (scope === "coord") {
    const isBound = (field === "min" || field === "max") && !KNOWN_COORDS.includes(name);
    return isBound || role.kind === usualKind(name);
  }
  if (role.kind !== "quantity") return role.kind !== "unit";
  return all.some((other) => other.name === name && other.field === "units" && !other.kind);
}

/** Plain names, or keys where those would mislead. One change can call for another. */
function headerOf(columns: readonly TableColumn[], names: readonly string[]): readonly string[] {
  if (columns.every(({ key }) => key === undefined)) return names;
  const meanings = meaningsOf(names);
  const next = columns.map(({ key }, i) => {
    const name = names[i]!;
    const isSound = !key || (guard(name) === name && readsBack(key, meanings[i]!, meanings));
    return isSound ? name : key;
  });
  return next.every((name, i) => name === names[i]) ? names : headerOf(columns, next);
}

/** With a point even when whole, to tell it from an int. */
const floatText = (float: number): string =>
  Object.is(float, -0) ? "-0.0" : String(float).replace(/^-?\d+$/, "$&.0");

function secondsText(duration: bigint): string {
  if (duration < 0n) return `-${secondsText(-duration)}`;
  const decimals = String(NS_PER_SECOND + (duration % NS_PER_SECOND)).slice(1);
  return `${duration / NS_PER_SECOND}${`.${decimals}`.replace(/\.?0*$/, "")}s`;
}

/** Quotes keep empty text from being null, spaces from being trimmed, and `"12"` from being 12. */
function textCell(text: string, isInferred: boolean): string | { value: string } {
  const value = guard(text);
  const isQuoted = /^$|^\s|\s$/.test(value) || (isInferred && kindOfText(value) !== "str");
  return isQuoted ? { value } : value;
}

const OPTIONS = {
  cast: {
    object: ({ value }: { value?: string }) => ({
      value: value!,
      quoted: true,
      quoted_empty: true,
    }),
  },
  quoted_match: /[\r\n]/,
};

export async function* csvLines({ columns, batches }: Table): AsyncIterable<string> {
  const header = headerOf(
    columns,
    columns.map(({ name }) => name),
  );
  const meanings = columns.some(({ key }) => key) ? meaningsOf(header) : [];
  const isStated = (meaning?: Meaning): boolean =>
    meaning?.scope === "fixed" || meaning?.kind !== undefined;
  const inferred = new Set(columns.filter((column, i) => column.key && !isStated(meanings[i])));
  const cell = (value: Value, column: TableColumn): unknown => {
    if (column.type === "str") return textCell(value as string, inferred.has(column));
    if (column.type === "time") return formatTime(value as bigint);
    if (column.type === "duration") return secondsText(value as bigint);
    if (column.type === "float") return floatText(value as number);
    return column.type === "json" ? guard(value as string) : String(value);
  };
  yield stringify([header.map((name) => textCell(name, false))], OPTIONS);
  for await (const batch of batches) yield stringify(mapCells(columns, batch, cell), OPTIONS);
}
