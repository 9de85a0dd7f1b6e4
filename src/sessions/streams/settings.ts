/** A stream's product is what it records. Its settings are how it records that. */

import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { compareValues } from "../../model/text-order.js";
import { PRODUCT_ATTRS } from "../rules.js";
import {
  areClose,
  attrIdentity,
  byName,
  coordIdentity,
  coordMeasures,
  type Measure,
  type Signature,
  stepMeasure,
} from "./streams.js";

/** Equal for streams that may follow one another in a line. Attrs named in `by` never change in one. */
export function productKey({ attrs, dims, coords }: Signature, by?: readonly string[]): string {
  const isFixed = (name: string): boolean =>
    name === ACQUISITION_ATTR
      ? by?.includes(name) === true
      : by !== undefined || PRODUCT_ATTRS.includes(name);
  return JSON.stringify([
    byName(attrs).flatMap(([name, attr]) => (isFixed(name) ? [name, attrIdentity(attr)] : [])),
    dims?.toSorted(),
    // In miniSEED, the station and channel codes are coords of one value.
    byName(coords).flatMap(([name, { kind, min, max }]) =>
      kind === "str" && min !== undefined && min === max ? [name, min] : [],
    ),
  ]);
}

interface Setting {
  exact: string;
  measures: Measure[];
}

/** Keyed by scope and name, since an attr may be called `step`. */
function settingsOf(stream: Signature): Map<string, Setting> {
  const { attrs, dims, step, coords } = stream;
  const settings = new Map<string, Setting>();
  const add = (key: string, exact: unknown, measures: Measure[] = []) =>
    settings.set(key, { exact: JSON.stringify(exact), measures });
  for (const [name, attr] of byName(attrs)) {
    if (name !== ACQUISITION_ATTR) add(`attr:${name}`, attrIdentity(attr));
  }
  for (const [name, coord] of byName(coords)) {
    add(`coord:${name}`, coordIdentity(coord), coordMeasures(coord));
  }
  add("own:dims", dims);
  add("own:step", Math.sign(Number(step)), [stepMeasure(stream)]);
  return settings;
}

const known = new WeakMap<Signature, Map<string, Setting>>();

const cachedSettings = (stream: Signature): Map<string, Setting> =>
  known.get(stream) ?? known.set(stream, settingsOf(stream)).get(stream)!;

const isSame = (a?: Setting, b?: Setting): boolean =>
  a?.exact === b?.exact && a!.measures.every((measure, i) => areClose(measure, b!.measures[i]!));

/** The sorted names of the attrs and coords in which two streams differ, with `step` and `dims`. */
export function changedSettings(a: Signature, b: Signature): string[] {
  if (a === b) return [];
  const [before, after] = [cachedSettings(a), cachedSettings(b)];
  const names = [...before.keys(), ...after.keys()]
    .filter((key) => !isSame(before.get(key), after.get(key)))
    .map((key) => key.slice(key.indexOf(":") + 1));
  return [...new Set(names)].sort(compareValues);
}
