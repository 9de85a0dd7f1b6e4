/** Names for a line that outlast the query in which it was found. */
import { createHash } from "node:crypto";
import { groupBy } from "../../model/group-by.js";
import { PROMOTED_ATTRS } from "../../model/record.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { formatDuration } from "../../model/time.js";
import { spellSelector } from "../../read/selectors/spell.js";
import { SLOW_STEP_SLACK } from "../rules.js";
import { productKey } from "../streams/settings.js";
import { attrIdentity, byName, coordIdentity, type Stream } from "../streams/streams.js";
import type { Line } from "./lines.js";

export interface LineIdentity {
  id: string;
  /** With the query's own, these pick the line's patches, as far as text attrs and the step can. */
  selectors: string[];
}

const hashOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 10);

const settingsKey = ({ attrs, step, coords }: Stream): string =>
  JSON.stringify([
    byName(attrs).flatMap(([name, attr]) => (name === ACQUISITION_ATTR ? [] : attrIdentity(attr))),
    Number(step).toPrecision(2),
    byName(coords).map(([, coord]) => coordIdentity(coord)),
  ]);

function selectorsOf({ attrs, step }: Stream): Map<string, string> {
  const selectors = new Map<string, string>();
  for (const [name, text] of byName(attrs)) {
    if (typeof text !== "string" || name === ACQUISITION_ATTR) continue;
    const terms = [{ type: "value", value: { text } } as const];
    selectors.set(name, spellSelector({ name, negated: false, terms }, [], 0n));
  }
  if (Number(step) > 0) {
    const end = (sign: number): string =>
      formatDuration(
        BigInt(Math.round(+(Number(step) * (1 + sign * SLOW_STEP_SLACK)).toPrecision(3))),
      );
    selectors.set("time.step", `time.step=${end(-1)}..${end(1)}`);
  }
  return selectors;
}

const sharedBy = ([first, ...others]: Map<string, string>[]): Map<string, string> =>
  new Map([...first!].filter(([name, text]) => others.every((each) => each.get(name) === text)));

/** A setting is among a line's selectors only if it tells the line from another of its station. */
export function lineIdentities(lines: readonly Line[], by?: readonly string[]): LineIdentity[] {
  const described = lines.map(({ extents }) => ({
    stream: extents.at(-1)!.stream,
    own: sharedBy(extents.map(({ stream }) => selectorsOf(stream))),
    common: new Map<string, string>(),
  }));
  const stationOf = ({ own }: (typeof described)[number]) =>
    JSON.stringify([own.get("network"), own.get("station")]);
  for (const neighbours of groupBy(described, stationOf)) {
    const common = sharedBy(neighbours.map(({ own }) => own));
    for (const line of neighbours) line.common = common;
  }
  const isCode = (name: string): boolean => (PROMOTED_ATTRS as readonly string[]).includes(name);
  return described.map(({ stream, own, common }) => ({
    id: `${hashOf(productKey(stream, by))}.${hashOf(settingsKey(stream))}`,
    selectors: [...own].flatMap(([name, text]) => (isCode(name) || !common.has(name) ? text : [])),
  }));
}
