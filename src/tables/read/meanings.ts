/** What each column of a flat table means, judged by the names alone. docs/append.md has the rules. */
import { attrKey, COORD_TYPES, type CoordField, roleOf } from "../../model/keys.js";
import { type AttrKind, type CoordKind, PROMOTED_ATTRS } from "../../model/record.js";
import { ValueError } from "../../model/values.js";
import { quoted } from "../../wording.js";
import { DERIVED_NAMES, LATER_FIELDS, OPTIONAL_FIELDS, RECORD_FIELDS } from "../flat-columns.js";

/** With no `kind`, the values decide. */
export type Meaning =
  | { scope: "ignored" | "unnamed"; name?: undefined; kind?: undefined; field?: undefined }
  | { scope: "fixed"; name: string; kind?: undefined; field?: undefined }
  | { scope: "attr"; name: string; kind?: AttrKind | undefined; field?: "units" | undefined }
  | { scope: "coord"; name: string; kind?: CoordKind | undefined; field: CoordField };

const FIELDS = [...RECORD_FIELDS, "dims", "shape", ...LATER_FIELDS, ...OPTIONAL_FIELDS];
const DASCORE_FIELDS = new Map([
  ["path", "source_path"],
  ["file_format", "source_format"],
  ["file_version", "format_version"],
]);
const DASCORE_PRIVATE = /^(_.*|history|coords|dtype|ordinal|last_indexed_ns)$/;
const DASCORE_COORD_FIELDS: Record<string, CoordField> = { len: "count", fingerprint: "hash" };

/** These are coords even with no min and max, and their bounds are never text. */
export const KNOWN_COORDS = ["time", "distance"];

const COORD_COLUMN = new RegExp(
  `^(.+?)[_ ](${[...Object.keys(COORD_TYPES.time), ...Object.keys(DASCORE_COORD_FIELDS)].join("|")})$`,
  "i",
);

/** For the columns that we know: `Time Min` is `time_min`. */
const loose = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");

export const namesPath = (name: string): boolean => /^(source_)?path$/.test(loose(name));

export function isDascore(names: readonly string[]): boolean {
  const known = names.map(loose);
  return known.includes("path") && known.includes("file_format") && !known.includes("source_path");
}

/** The kind of a coord that has no bounds to show it. */
export const usualKind = (coord: string): CoordKind => (coord === "time" ? "time" : "numeric");

/** People write `attr:Gain:float`, where a key has `attr:%47ain:float`. */
function keyMeaning(key: string): Meaning {
  const [scope, name = "", ...rest] = key.split(":");
  try {
    const role = roleOf([scope, "", ...rest].join(":"));
    return { ...role, name: decodeURIComponent(name) } as Meaning;
  } catch {
    const examples = "attr:shot:int or coord:depth:numeric:min";
    throw new ValueError(`the column ${quoted(key)} is not a key such as ${examples}`);
  }
}

function knownMeaning(name: string, known: ReadonlySet<string>): Meaning | undefined {
  const alias = DASCORE_FIELDS.get(name);
  if (alias && !known.has(alias)) return { scope: "fixed", name: alias };
  if (FIELDS.includes(name)) return { scope: "fixed", name };
  if (DERIVED_NAMES.includes(name)) return { scope: "ignored" };
  if (name === "data_units") return { scope: "attr", name, kind: "unit" };
  if (PROMOTED_ATTRS.includes(name as never)) return { scope: "attr", name, kind: "str" };
  return undefined;
}

function coordMeaning(name: string, fromDascore: boolean): Meaning | undefined {
  const [, stem, suffix] = COORD_COLUMN.exec(name) ?? [];
  if (stem === undefined) return undefined;
  const alias = DASCORE_COORD_FIELDS[suffix!.toLowerCase()];
  if (alias && !fromDascore) return undefined;
  const field = alias ?? (suffix!.toLowerCase() as CoordField);
  return { scope: "coord", name: KNOWN_COORDS.includes(loose(stem)) ? loose(stem) : stem, field };
}

export function meaningsOf(names: readonly string[]): Meaning[] {
  const present = new Set(names);
  const known = new Set(names.map(loose));
  const fromDascore = isDascore(names);
  const named = names.map((raw, i): Meaning => {
    const name = raw.trim();
    if (/^(attr|coord):/.test(raw)) return keyMeaning(raw);
    // A table of ours shows an attr's ints and floats both together and apart.
    if (present.has(attrKey(raw, "int")) && present.has(attrKey(raw, "float"))) {
      return { scope: "ignored" };
    }
    if (/^(Unnamed: \d+|__index_level_\d+__)$/.test(name)) return { scope: "ignored" };
    if (name === "") return { scope: i === 0 ? "ignored" : "unnamed" };
    const unitsOf = fromDascore ? /^_(.+)_units$/.exec(name)?.[1] : undefined;
    if (unitsOf !== undefined && present.has(`${unitsOf}_min`)) {
      return { scope: "coord", name: unitsOf, field: "units" };
    }
    if (fromDascore && DASCORE_PRIVATE.test(name)) return { scope: "ignored" };
    // Beside `station`, `Station` is another attr.
    const isRival = raw !== loose(raw) && present.has(loose(raw));
    const meaning = isRival ? undefined : knownMeaning(loose(raw), known);
    return meaning ?? coordMeaning(name, fromDascore) ?? { scope: "attr", name };
  });

  const open = new Set(named.filter(({ kind }) => !kind).map(identityOf));
  const has = (scope: string, name: string, field?: string): boolean =>
    open.has(identityOf({ scope, name, field } as Meaning));
  return named.map((meaning, i): Meaning => {
    if (meaning.scope !== "coord" || meaning.kind) return meaning;
    const { name, field } = meaning;
    const isBounded = has("coord", name, "min") && has("coord", name, "max");
    if (isBounded || KNOWN_COORDS.includes(name)) return meaning;
    // DASCore, like a scan, keeps an attr's units in an attr of their own.
    if (field === "units" && has("attr", name) && !fromDascore)
      return { scope: "attr", name, field };
    return { scope: "attr", name: names[i]!.trim() };
  });
}

export const identityOf = ({ scope, name, kind, field }: Meaning): string =>
  JSON.stringify([scope, name, kind, field]);
