import { stringify } from "csv-stringify/sync";
import { roleOf } from "../../model/keys.js";
import { formatTime, NS_PER_SECOND } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { guard, needsQuotes } from "../csv-text.js";
import { kindOfText } from "../read/cells.js";
import { KNOWN_COORDS, type Meaning, meaningsOf, usualKind } from "../read/meanings.js";
import type { Table, TableColumn } from "../table.js";
import { cellStretch, rowText, rowTexts } from "./row-text.js";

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
function floatText(float: number): string {
  if (!Number.isInteger(float)) return String(float);
  return Object.is(float, -0) ? "-0.0" : String(float).replace(/^-?\d+$/, "$&.0");
}

function secondsText(duration: bigint): string {
  if (duration < 0n) return `-${secondsText(-duration)}`;
  const decimals = String(NS_PER_SECOND + (duration % NS_PER_SECOND)).slice(1);
  return `${duration / NS_PER_SECOND}${`.${decimals}`.replace(/\.?0*$/, "")}s`;
}

/** Quotes keep empty text from being null, spaces from being trimmed, and `"12"` from being 12. */
function textCell(text: string, isInferred = false): string {
  const value = guard(text);
  const isQuoted =
    value === "" || needsQuotes(value, ",") || (isInferred && kindOfText(value) !== "str");
  return isQuoted ? stringify([[value]], { quoted: true, quoted_empty: true, eof: false }) : value;
}

export async function* csvLines({ columns, batches }: Table): AsyncIterable<string> {
  const header = headerOf(
    columns,
    columns.map(({ name }) => name),
  );
  const meanings = columns.some(({ key }) => key) ? meaningsOf(header) : [];
  const isStated = (meaning?: Meaning): boolean =>
    meaning?.scope === "fixed" || meaning?.kind !== undefined;
  const inferred = new Set(columns.filter((column, i) => column.key && !isStated(meanings[i])));
  const cell = (value: Value, column: TableColumn): string => {
    if (typeof value === "string")
      return textCell(value, column.type === "str" && inferred.has(column));
    if (column.type === "time") return formatTime(value as bigint);
    if (column.type === "duration") return secondsText(value as bigint);
    return column.type === "float" ? floatText(value as number) : String(value);
  };
  yield `${header.map((name) => textCell(name)).join()}\n`;
  for await (const batch of batches) {
    const cells = columns.flatMap((column, i) => [
      cellStretch(batch.columns.get(column.name), (value) => cell(value, column), ""),
      i < columns.length - 1 ? "," : "\n",
    ]);
    yield rowTexts(batch.rows, rowText(cells)).join("");
  }
}
