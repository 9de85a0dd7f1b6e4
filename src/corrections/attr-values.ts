/** Gives a new value the form in which the index already holds its attr, so that no column splits. */
import type { Rule } from "../catalog/features/corrections.js";
import { checkRecord } from "../encode/parts.js";
import { invalidInput, messageOf } from "../errors.js";
import { ATTR_TYPES, quantityUnitsKey } from "../model/keys.js";
import type { Attr, AttrInput, AttrKind } from "../model/record.js";
import { parseDuration } from "../model/time.js";
import { parseTag, type Value, valueToText } from "../model/types.js";
import * as values from "../model/values.js";
import type { Names } from "../read/selectors/names.js";
import { parseMeasure } from "../read/selectors/numbers.js";
import { kindOfText, readCell } from "../tables/read/cells.js";
import { bareUnitFor } from "../units/convert.js";
import { parseFactors } from "../units/factors.js";
import { canonicalUnit } from "../units/spelling.js";
import { quoted } from "../wording.js";

/**
 * Text such as `8m` is read as the kind that the index holds. For a new name a string is text,
 * unless it is a number with units, and `{ text }` takes whatever kind it looks like.
 */
export type CorrectedValue =
  Exclude<AttrInput, null> | { text: string; kind?: AttrKind | undefined };

type NewAttr = Rule["attrs"][number];

const NUMBERS: readonly AttrKind[] = ["int", "float", "quantity"];

const kindsHeld = ({ roles }: Names, name: string): AttrKind[] =>
  (roles.get(name) ?? []).flatMap((role) =>
    (role.scope === "attr" || role.scope === "path") && !role.field ? [role.kind] : [],
  );

/** `8A` is not read as a current unless the attr holds numbers, because it is more likely a name. */
const hasKnownUnits = (text: string) =>
  parseFactors(parseMeasure(text)?.units ?? "?") !== undefined;

function kindFor(text: string, held: AttrKind[], isLiteral: boolean): AttrKind {
  const measure = parseMeasure(text.trim());
  const looks = kindOfText(text.trim());
  if (held.includes("duration") && parseDuration(text.trim()) !== undefined) return "duration";
  if (measure && held.some((kind) => NUMBERS.includes(kind))) {
    if (measure.units || held.includes("quantity")) return "quantity";
    return held.includes("int") && /^[+-]?\d+$/.test(measure.digits) ? "int" : "float";
  }
  if (held.length > 0) return held.find((kind) => kind === looks || kind === "str") ?? held[0]!;
  if (hasKnownUnits(text.trim())) return "quantity";
  return isLiteral || looks === "missing" ? "str" : looks;
}

function quantityFrom(name: string, text: string, names: Names): Attr {
  const measure = parseMeasure(text.trim());
  if (!measure) throw values.expected("a number with units, such as 8m", text);
  const held = new Set([...(names.units.get(quantityUnitsKey(name)) ?? [])].map(bareUnitFor));
  const units = measure.units ?? (held.size === 1 ? [...held][0] : undefined);
  if (units === undefined) throw new values.ValueError(`${quoted(text)} needs units, as in 8m`);
  return { kind: "quantity", value: measure.value, units: canonicalUnit(units) };
}

function typedAttr(name: string, given: CorrectedValue, names: Names): AttrInput {
  if (typeof given === "object" && given !== null && !("text" in given)) return given;
  if (given == null) throw new values.ValueError("has no value; drop it instead");
  const text = typeof given === "object" ? given.text : String(given);
  const held = name === "data_units" ? ["unit" as const] : kindsHeld(names, name);
  const stated = typeof given === "object" ? given.kind : undefined;
  const kind = stated ?? kindFor(text, held, typeof given === "string");
  if (kind === "quantity") return quantityFrom(name, text, names);
  if (kind === "str") return text;
  if (kind === "unit") return { kind, value: canonicalUnit(text) };
  const value = readCell(text, ATTR_TYPES[kind], { decimal: "." });
  if (value === null) throw new values.ValueError("has no value; drop it instead");
  return { kind, value: value as bigint };
}

const READERS: Record<AttrKind, (value: unknown) => Value> = {
  str: values.readText,
  unit: values.readText,
  bool: values.readBool,
  int: values.readInt,
  float: values.readFloat,
  quantity: values.readFloat,
  time: values.readTime,
  duration: values.readDuration,
};

function newAttr(name: string, attr: AttrInput): NewAttr {
  checkRecord({ source_path: "-", attrs: { [name]: attr as Attr } });
  const { kind, value, units } = (
    typeof attr === "object" ? attr : { kind: "str", value: attr }
  ) as {
    kind: AttrKind;
    value: unknown;
    units?: string;
  };
  const text = valueToText(READERS[kind](value), parseTag(`sh.${ATTR_TYPES[kind]}.0`));
  return { name, kind, value: text, units };
}

/** Scans keep a number's units in a second attr, `NAME_units`, and a correction follows suit. */
function withUnitsBeside({ name, value, units }: NewAttr, names: Names): NewAttr[] {
  const isInt = !kindsHeld(names, name).includes("float") && /^-?\d+$/.test(value);
  const beside = `${name}_units`;
  return [
    { name, kind: isInt ? "int" : "float", value },
    {
      name: beside,
      kind: kindsHeld(names, beside).includes("unit") ? "unit" : "str",
      value: units!,
    },
  ];
}

/** What a rule must set so that the attr has this value. */
export function attrsToSet(name: string, given: CorrectedValue, names: Names): NewAttr[] {
  try {
    const attr = newAttr(name, typedAttr(name, given, names));
    const held = kindsHeld(names, name);
    const isBare = !held.includes("quantity") && held.some((kind) => NUMBERS.includes(kind));
    return attr.kind === "quantity" && isBare ? withUnitsBeside(attr, names) : [attr];
  } catch (error) {
    if (!(error instanceof values.ValueError)) {
      throw invalidInput(messageOf(error).replace(/^patch 0: attrs\./, "The attr "));
    }
    throw invalidInput(
      `The attr ${quoted(name)}: ${error.message}. To give it another kind, write ${name}:KIND=VALUE.`,
    );
  }
}
