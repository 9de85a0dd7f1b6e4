/** How patches map to FDSN's network, station, location and channel. See docs/server.md. */

import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { attrKey, coordKey, pathAttrKey } from "../keys.js";
import type { Value } from "../types.js";

export const CODE_NAMES = ["network", "station", "location", "channel"] as const;

export type CodeName = (typeof CODE_NAMES)[number];

export type Codes = Record<CodeName, string>;

/** The codes of one patch, which may hold many stations. */
export interface PatchCodes extends Omit<Codes, "station"> {
  stations: string[];
  quality: string;
}

/** XX is the network for data with no registered one, and HSF is strain along a fibre. */
export const DEFAULT_CODES = "XX.DAS..HSF";

export function parseCodes(text: string): Codes {
  const match = /^([\w-]+)\.([\w-]+)\.([\w-]*)\.([\w-]+)$/.exec(text);
  if (!match) {
    throw invalidInput(
      `${quoted(text)} is not a set of codes. Write NET.STA.LOC.CHA, such as ${DEFAULT_CODES}.`,
    );
  }
  const [, network = "", station = "", location = "", channel = ""] = match;
  return { network, station, location: location === "--" ? "" : location, channel };
}

function keysOf(name: CodeName) {
  // In miniSEED patches, the coord called `channel` numbers the traces.
  const coord = name === "channel" ? "seed_channel" : name;
  return {
    attrs: [pathAttrKey(name), attrKey(name, "str"), attrKey(name, "int")],
    ends: [coordKey(coord, "str", "min"), coordKey(coord, "str", "max")],
  };
}

const STATION_COUNT_KEY = coordKey("station", "str", "count");
const PUBLICATION_KEY = attrKey("mseed_publication_version", "int");

/** The columns that decide a patch's codes. */
export const CODE_KEYS = [
  ...CODE_NAMES.flatMap((name) => Object.values(keysOf(name)).flat()),
  STATION_COUNT_KEY,
  PUBLICATION_KEY,
];

/** Spaces and bars separate fields, and a leading `=` would make a formula in a spreadsheet. */
const spelled = (code: string): string =>
  code.replace(/[^\p{L}\p{N}_.-]|^-/gu, (letter) =>
    Buffer.from(letter).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );

const MAX_STATIONS = 100_000;

/**
 * The index keeps only the first and last station. Those between are known only if the count shows
 * that they are consecutive.
 */
function stationsFrom(first: string, last: string, count: number): string[] {
  const [from, to] = [first, last].map((code) => /^(.{0,32}?)(\d{1,9})$/s.exec(code));
  const alike = from && to && from[1] === to[1] && first.length === last.length;
  if (!alike || Number(to[2]) - Number(from[2]) + 1 !== count || count > MAX_STATIONS) {
    return [first, last];
  }
  const numbered = (i: number): string =>
    String(Number(from[2]) + i).padStart(from[2]!.length, "0");
  return Array.from({ length: count }, (_, i) => from[1] + numbered(i));
}

export function codesOf(cell: (key: string) => Value | null, defaults: Codes): PatchCodes {
  const candidates = (name: CodeName): string[] => {
    const { attrs, ends } = keysOf(name);
    const attr = attrs.map(cell).find((value) => value !== null && value !== "");
    if (attr !== undefined) return [String(attr)];
    const [first, last] = ends.map(cell) as (string | null)[];
    if (first === last && (first || (first === "" && name === "location"))) return [first];
    if (name !== "station" || !first || !last) return [defaults[name]];
    return stationsFrom(first, last, Number(cell(STATION_COUNT_KEY)));
  };
  const location = candidates("location")[0]!;
  return {
    network: spelled(candidates("network")[0]!),
    stations: candidates("station").map(spelled),
    location: location === "--" ? "" : spelled(location),
    channel: spelled(candidates("channel")[0]!),
    quality: "RDQM"[Number(cell(PUBLICATION_KEY)) - 1] ?? "D",
  };
}
