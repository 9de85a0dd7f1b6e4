/** Checks a layout before any file is opened, and names each mistake by its field. */
import * as v from "valibot";
import { messageOf } from "../../errors.js";
import { isDtypeCode } from "../../model/array-address.js";
import { parseTimeZone } from "../../model/local-time.js";
import { parseDuration, parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { coverageOf, timeReader, valueReader } from "./patterns.js";
import { LAYOUT, type LayoutDocument, type Place, type StartSource } from "./schema.js";

/** Does the work, and puts the field's name before the message of any error. */
export function inField<T>(field: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${field}: ${messageOf(cause)}`, { cause });
  }
}

function need(field: string, holds: unknown, fault: string): void {
  if (!holds) throw new Error(`${field}: ${fault}`);
}

const givenOf = (object: object, names: string[]) => names.filter((name) => name in object);

export function checkedDocument(given: unknown): LayoutDocument {
  const result = v.safeParse(LAYOUT, given);
  if (!result.success) throw new Error([...new Set(result.issues.flatMap(faultsOf))].join("; "));
  const layout = result.output;
  inField("paths", () => coverageOf(layout.paths));
  checkArray(layout);
  checkTime(layout);
  checkDistance(layout);
  for (const [name, source] of Object.entries(layout.attrs ?? {})) {
    checkPlace(`attrs.${name}`, source);
  }
  return layout;
}

function faultsOf(issue: v.BaseIssue<unknown>, above: number | string[] = []): string[] {
  const keys = (issue.path ?? []).map(({ key }) => String(key));
  const path = Array.isArray(above) ? [...above, ...keys] : keys;
  // If no choice of a union fits, report the one that got furthest, since the user probably meant
  // that.
  const inside = issue.issues?.filter((choice) => choice.path);
  if (inside?.length) return inside.flatMap((choice) => faultsOf(choice, path));
  const field = path.join(".") || "its top level";
  if (issue.expected === "never") return [`${field}: there is no such field`];
  if (issue.received === "undefined") return [`${field}: it is required`];
  return [`${field}: expected ${issue.expected ?? "a whole number"}, not ${issue.received}`];
}

function checkArray({ array, formats, time }: LayoutDocument): void {
  if (!array) return;
  const { dims, raw } = array;
  const places = givenOf(array, ["raw", "dataset", "variable"]);
  need("array", places.length <= 1, "give only one of raw, dataset and variable");
  need("formats", !formats || places.length === 0, `it does not go with array.${places[0]}`);
  need("array.dims", dims.includes("time"), 'one of them must be "time"');
  need("array.dims", new Set(dims).size === dims.length, "they must all differ");
  need("time", time || places.length === 0, `it is required with array.${places[0]}`);
  if (!raw) return;
  const dtypes = 'expected a type with its byte order, such as "<f4", ">i2" or "|u1"';
  need("array.raw.dtype", isDtypeCode(raw.dtype), `${dtypes}, not ${quoted(raw.dtype)}`);
  need("array.raw.shape", raw.shape.length === dims.length, "it needs a length for each dim");
  const unknown = raw.shape.filter((length) => length === null);
  need("array.raw.shape", unknown.length <= 1, "only one length may be null");
}

function checkTime({ time }: LayoutDocument): void {
  if (!time) return;
  const given = givenOf(time, ["start", "rate", "step", "values"]);
  need("time", given.length > 0, "give a start, a rate, a step or values");
  need(
    "time",
    !time.values || given.length === 1,
    "values leave no room for a start, rate or step",
  );
  need("time", givenOf(time, ["rate", "step"]).length < 2, "give a rate or a step, not both");
  for (const name of ["rate", "step"] as const) {
    const source = time[name];
    need(`time.${name}`, typeof source !== "number" || source > 0, "it must be above 0");
    checkPlace(`time.${name}`, source);
  }
  checkPlace("time.values", time.values, ["dataset", "variable"]);
  if (time.start !== undefined) checkStart(time.start);
}

function checkStart(start: StartSource): void {
  if (typeof start === "string") {
    const fault = `expected a time such as "2024-01-31T12:00:00Z", or {"path": …}, not ${quoted(start)}`;
    need("time.start", parseTime(start) !== undefined, fault);
    return;
  }
  checkPlace("time.start", start, undefined, timeReader);
  const { format, zone, offset } = start;
  if (format) inField("time.start.format", () => timeReader(format));
  if (zone) inField("time.start.zone", () => parseTimeZone(zone));
  const isLength = !offset || parseDuration(offset) !== undefined;
  need("time.start.offset", isLength, 'expected a length of time, such as "-10s"');
}

function checkDistance({ distance }: LayoutDocument): void {
  if (!distance) return;
  const given = givenOf(distance, ["start", "step", "values"]);
  const isWhole = distance.values ? given.length === 1 : given.includes("step");
  need("distance", isWhole, "give either values, or a step and perhaps a start");
  need("distance.step", distance.step !== 0, "it cannot be 0");
  checkPlace("distance.start", distance.start);
  checkPlace("distance.step", distance.step);
  checkPlace("distance.values", distance.values, ["dataset", "variable"]);
}

function checkPlace(
  field: string,
  source: unknown,
  places = ["value", "attribute", "dataset", "variable", "path"],
  readerOf: (pattern: string) => unknown = valueReader,
): void {
  if (typeof source !== "object" || source === null) return;
  const { path, of, attribute } = source as Place;
  need(field, givenOf(source, places).length === 1, `give one of ${places.join(", ")}`);
  need(`${field}.of`, !of || attribute, "it goes only with attribute");
  if (path) inField(`${field}.path`, () => readerOf(path));
}
