import { invalidInput, SpoolhouseError } from "../errors.js";
import { quoted } from "../wording.js";
import type { Int64Codec } from "./codecs/codec.js";
import { packed } from "./codecs/packed.js";
import { plain } from "./codecs/plain.js";

/** How values are held in memory. */
export type Layout = "text" | "bool" | "float" | "int64";

export type Value = string | boolean | number | bigint;

/** Each logical type and its versions, oldest first. The last is written unless pinned. */
const TYPES = {
  str: { layout: "text", versions: [undefined] },
  json: { layout: "text", versions: [undefined] },
  bool: { layout: "bool", versions: [undefined] },
  float: { layout: "float", versions: [undefined] },
  int: { layout: "int64", versions: [plain] },
  timestamp: { layout: "int64", versions: [plain] },
  time: { layout: "int64", versions: [plain, packed] },
  duration: { layout: "int64", versions: [plain, packed] },
} satisfies Record<string, { layout: Layout; versions: (Int64Codec | undefined)[] }>;

export type TypeName = keyof typeof TYPES;

/** The versions to write, for sites where some readers run an older release. */
export type Encodings = Partial<Record<"time" | "duration", number>>;

export interface TypeVersion {
  tag: string;
  type: TypeName;
  version: number;
  layout: Layout;
  /** For the `int64` layout. */
  codec: Int64Codec | undefined;
}

const tagOf = (type: string, version: unknown): string => `sh.${type}.${version}`;

export const TYPE_VERSIONS: ReadonlyMap<string, TypeVersion> = new Map(
  (Object.keys(TYPES) as TypeName[]).flatMap((type) =>
    TYPES[type].versions.map((codec, version): [string, TypeVersion] => {
      const tag = tagOf(type, version);
      return [tag, { tag, type, version, layout: TYPES[type].layout, codec }];
    }),
  ),
);

export const layoutOf = (type: TypeName): Layout => TYPES[type].layout;

export function parseTag(tag: string): TypeVersion {
  const known = TYPE_VERSIONS.get(tag);
  if (known) return known;
  throw new SpoolhouseError(
    "unsupported",
    `The index holds a column of type ${quoted(tag)}, which this release does not know. ` +
      "Upgrade Spoolhouse to read it.",
  );
}

export function versionToWrite(type: TypeName, pinned: Encodings = {}): TypeVersion {
  return parseTag(tagOf(type, pinned[type as keyof Encodings] ?? TYPES[type].versions.length - 1));
}

export function checkEncodings(encodings: Encodings = {}): void {
  for (const [type, version] of Object.entries(encodings)) {
    if (version === undefined || TYPE_VERSIONS.has(tagOf(type, version))) continue;
    const choices = [...TYPE_VERSIONS.values()]
      .filter((known) => TYPES[known.type].versions.length > 1)
      .map((known) => `${known.type}=${known.version}`);
    throw invalidInput(`There is no encoding ${type}=${version}. Use ${choices.join(", ")}.`);
  }
}

/** A value as the log's bounds and the overflow column hold it. */
export function valueToText(value: Value, { codec }: TypeVersion): string {
  if (codec) return codec.formatBound(value as bigint);
  return Object.is(value, -0) ? "-0" : String(value);
}

export function valueFromText(text: string, { codec, layout }: TypeVersion): Value {
  if (codec) return codec.parseBound(text);
  if (layout === "text") return text;
  // DuckDB and Python write infinity as "inf".
  return layout === "bool" ? text === "true" : Number(text.replace(/inf$/, "Infinity"));
}
