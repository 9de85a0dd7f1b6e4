/** Puts patches in other units. Each gets a `factor`, by which readers multiply. See docs/units.md. */

import {
  constantVector,
  nullVector,
  type RowBatch,
  repeated,
  setValue,
  textVector,
} from "../encode/records/rows.js";
import { invalidInput, type SpoolhouseError } from "../errors.js";
import { attrKey, roleOf } from "../model/keys.js";
import type { Attr } from "../model/record.js";
import type { Table } from "../tables/table.js";
import { unitConverter } from "../units/convert.js";
import { quoted } from "../wording.js";
import { type KeyFilter, type Patch, patchesIn } from "./patch.js";

type Attrs = Record<string, Attr>;

/** These would be false of the scaled numbers. */
const REPLACED = /^(data_units|data_type|(strain|elongation)_factor(_units)?)$/;

const attrOfKey = (key: string): string => (/^(attr|path):/.test(key) ? roleOf(key).name : "");

const bearsOnUnits: KeyFilter = (key) =>
  REPLACED.test(attrOfKey(key)) || /^gauge_length(_units)?$/.test(attrOfKey(key));

function textOf(attrs: Attrs, name: string): string | undefined {
  const attr = attrs[name];
  if (typeof attr === "object") return attr.kind === "unit" ? attr.value : undefined;
  return typeof attr === "string" ? attr : undefined;
}

/** A quantity, or a number with any units in the attr beside it. */
function measureOf(attrs: Attrs, name: string): { value: number; units?: string } | undefined {
  const attr = attrs[name];
  if (typeof attr === "object" && attr.kind === "quantity") return attr;
  const value = Number(typeof attr === "object" ? attr.value : attr);
  return Number.isFinite(value) ? { value, units: textOf(attrs, `${name}_units`) } : undefined;
}

/** Undefined unless a factor alone converts them, as none does °C to °F. */
function ratio(from: string | undefined, to: string): number | undefined {
  const convert = from === undefined ? undefined : unitConverter(from, to);
  return convert?.(0) === 0 ? convert(1) : undefined;
}

export function gaugeMetres(attrs: Attrs): number | undefined {
  const gauge = measureOf(attrs, "gauge_length");
  const metres = gauge && gauge.value * (ratio(gauge.units ?? "m", "m") ?? Number.NaN);
  return metres! > 0 ? metres : undefined;
}

const STRAIN_TYPES = { strain: "strain", strain_rate: "strain/s" };

/** `strain` or `strain_rate`, if these are units of either. */
const strainTypeOf = (units: string) =>
  Object.entries(STRAIN_TYPES).find(([, base]) => ratio(units, base) !== undefined)?.[0];

/** How much strain, or strain rate, one stored unit is. A text says why that is not known. */
function strainFactorOf(attrs: Attrs): { value: number; units: string } | string {
  const [stated, stretch] = ["strain_factor", "elongation_factor"].map((name) =>
    measureOf(attrs, name),
  );
  const { value, units } = stated ?? stretch ?? {};
  if (value === undefined) return "no rule is established that turns them into strain";
  if (units === undefined) return `its ${stated ? "strain" : "elongation"}_factor has no units`;
  if (stated) return { value, units };
  const metres = gaugeMetres(attrs);
  if (!metres) return "its factor needs a gauge_length, which a correction can set";
  return { value: value / metres, units: `strain*(${units})/m` };
}

/** What to multiply the patch's numbers by. A text says why nothing will do. */
export function factorTo(units: string, attrs: Attrs): number | string {
  const [own, type] = [textOf(attrs, "data_units"), textOf(attrs, "data_type") ?? ""];
  // Some formats write strain as a plain ratio, and its rate as 1/s.
  const asStrain = own && Object.hasOwn(STRAIN_TYPES, type) ? `strain*(${own})` : undefined;
  const direct = ratio(own, units) ?? ratio(asStrain, units);
  if (direct !== undefined) return direct;

  const has = own ? `its numbers are in ${quoted(own)}` : "its numbers have no data_units";
  const factor = strainFactorOf(attrs);
  const scale = typeof factor === "object" && ratio(factor.units, units);
  if (scale) return factor.value * scale;
  const measured = [own, asStrain, typeof factor === "object" ? factor.units : undefined]
    .map((each) => each && strainTypeOf(each))
    .find(Boolean);
  if (measured) {
    return `${has}, which measure ${measured}. Only a factor is applied, so select the data_type that you want, or differentiate or integrate afterwards`;
  }
  if (!strainTypeOf(units) || type === "velocity") return `${has}, which no factor turns into that`;
  return (
    `${has}, and ${typeof factor === "string" ? factor : "its factor is not in strain or strain rate"}. ` +
    `If you know the factor, give it in a correction, as in Python's ` +
    `selection.correct(attrs={"strain_factor": "0.7 ${units}"}, reason="…")`
  );
}

interface Converted {
  patches: Patch[];
  /** For each row, as `factorTo` gives it. */
  factors: (number | string)[];
}

function converted(own: Patch[], units: string): Converted {
  const known = new Map<Attrs, number | string>();
  const attrs = own.map((patch) => patch.partialRecord(bearsOnUnits).attrs);
  const factors = attrs.map(
    (each) => known.get(each) ?? known.set(each, factorTo(units, each)).get(each)!,
  );
  const { rows, columns: stored } = own[0]!.batch;
  const factor = nullVector("float", rows);
  for (const [row, each] of factors.entries())
    if (typeof each === "number") setValue(factor, row, each);
  const type = strainTypeOf(units);
  const unitsKey = attrKey("data_units", "unit");
  const columns = new Map([...stored].filter(([key]) => !REPLACED.test(attrOfKey(key))))
    .set("factor", factor)
    .set(unitsKey, repeated(unitsKey, units, rows))
    .set(
      attrKey("data_type", "str"),
      textVector(rows, (row) => type ?? textOf(attrs[row]!, "data_type") ?? null),
    );
  return { patches: patchesIn({ rows, columns }, ({ row }) => own[row]!.path), factors };
}

/** A table of patches, with the units that they will be read in. */
export function tableInUnits({ columns, batches }: Table, units: string): Table {
  const kept = columns.filter(({ name }) => name === "data_type" || !REPLACED.test(name));
  async function* restated(): AsyncIterable<RowBatch> {
    for await (const { rows, columns: own } of batches) {
      yield { rows, columns: new Map(own).set("data_units", constantVector("text", units, rows)) };
    }
  }
  return { columns: [...kept, { name: "data_units", type: "str" }], batches: restated() };
}

const refusal = (patch: Patch, units: string, reason: string): SpoolhouseError =>
  invalidInput(`${quoted(patch.sourcePath)} cannot be given in ${units}: ${reason}.`);

/** Gives a function that converts one patch, and throws if that cannot be done. */
export function inUnits(units: string): (patch: Patch) => Patch {
  const batches = new WeakMap<RowBatch, Converted>();
  return (patch) => {
    if (!batches.has(patch.batch)) batches.set(patch.batch, converted(patch.batchMates(), units));
    const { patches, factors } = batches.get(patch.batch)!;
    const factor = factors[patch.row]!;
    if (typeof factor === "string") throw refusal(patch, units, factor);
    const { coordValues, mask, geometry } = patch;
    return Object.assign(patches[patch.row]!, { coordValues, mask, geometry });
  };
}
