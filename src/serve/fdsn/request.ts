/** Reads the query string of a GET and the body of a POST. */

import { invalidInput } from "../../errors.js";
import { CODE_NAMES, type Codes } from "../../model/fdsn/seed-codes.js";
import { type ClosedSpan, earlier, later } from "../../model/interval.js";
import type { Nanoseconds } from "../../model/record.js";
import { parseDuration, parseTime, TIME_MAX, TIME_MIN } from "../../model/time.js";
import { counted, quoted } from "../../wording.js";
import { Refusal } from "../refusals.js";
import { type FORMATS, type Method, type Parameter, parametersOf } from "./parameters.js";

/** Each code is a list with wildcards. */
export interface ChannelSelection extends Codes, ClosedSpan {}

export interface AvailabilityRequest {
  method: Method;
  selections: ChannelSelection[];
  quality: string;
  merge: string[];
  mergeGaps: Nanoseconds;
  orderBy: string;
  limit: number;
  showsUpdated: boolean;
  format: (typeof FORMATS)[number];
  noData: number;
}

type Pairs = Iterable<[name: string, value: string]>;

const MAX_SELECTIONS = 1000;
const MAX_WILDCARDS = 2000;

function checked({ name, options }: Parameter, text: string): string {
  if (!options) return text;
  const items = text.toLowerCase().split(",");
  if (items.every((item) => options.includes(item)) && (name === "merge" || items.length === 1)) {
    return items.join();
  }
  throw invalidInput(`${name} cannot be ${quoted(text)}. It takes ${options.join(", ")}.`);
}

/** The values by their long names, with defaults. */
function valuesOf(method: Method, pairs: Pairs): Partial<Record<string, string>> {
  const known = parametersOf(method);
  const values: Partial<Record<string, string>> = {};
  for (const [given, text] of pairs) {
    const parameter = known.find(({ name, short }) => given === name || given === short);
    if (!parameter) {
      const names = known.map(({ name }) => name).join(", ");
      throw invalidInput(`${method} has no parameter ${quoted(given)}. It takes ${names}.`);
    }
    if (parameter.name in values) throw invalidInput(`${parameter.name} is given twice.`);
    values[parameter.name] = checked(parameter, text);
  }
  for (const parameter of known) values[parameter.name] ??= parameter.default;
  return values;
}

function windowOf(starttime = "*", endtime = "*"): ClosedSpan {
  const read = (name: string, text: string, open: Nanoseconds): Nanoseconds => {
    const time = text === "*" ? open : parseTime(text);
    if (time !== undefined) return time;
    throw invalidInput(`${name} cannot be ${quoted(text)}. Write 2024-01-31T12:00:00, in UTC.`);
  };
  const start = read("starttime", starttime, TIME_MIN);
  const end = read("endtime", endtime, TIME_MAX);
  if (start > end && starttime !== "*" && endtime !== "*") {
    throw invalidInput(`starttime ${starttime} is after endtime ${endtime}.`);
  }
  // Clients write 2599-12-31 for "no end", which is past what 64 bits hold.
  const clamp = (time: Nanoseconds): Nanoseconds => later(TIME_MIN, earlier(time, TIME_MAX));
  return { start: clamp(start), end: clamp(end) };
}

function requestOf(
  method: Method,
  values: Partial<Record<string, string>>,
  selections: ChannelSelection[],
): AvailabilityRequest {
  const { limit, mergegaps = "0" } = values;
  const mergeGaps =
    /^[\d.eE+]{1,30}$/.test(mergegaps) && parseDuration(`${mergegaps.toLowerCase()}s`);
  if (typeof mergeGaps !== "bigint") {
    throw invalidInput(`mergegaps cannot be ${quoted(mergegaps)}. Give seconds, from 0.`);
  }
  if (limit !== undefined && !/^-?\d+$/.test(limit)) {
    throw invalidInput(`limit cannot be ${quoted(limit)}. Give a whole number.`);
  }
  const lists = selections.flatMap((selection) => CODE_NAMES.map((name) => selection[name]));
  const patterns = lists.filter((list) => list !== "*");
  if ((`${patterns},${values.quality}`.match(/[*?]+/g) ?? []).length > MAX_WILDCARDS) {
    throw new Refusal(413, `A request may have at most ${counted(MAX_WILDCARDS, "wildcard")}.`);
  }
  return {
    method,
    selections,
    quality: values.quality ?? "*",
    merge: values.merge?.split(",") ?? [],
    mergeGaps,
    orderBy: values.orderby!,
    limit: Number(limit) > 0 ? Number(limit) : Number.POSITIVE_INFINITY,
    showsUpdated: method === "extent" || values.show !== undefined,
    format: values.format as AvailabilityRequest["format"],
    noData: Number(values.nodata),
  };
}

export function parseGet(method: Method, pairs: Pairs): AvailabilityRequest {
  const values = valuesOf(method, pairs);
  const { network = "*", station = "*", location = "*", channel = "*" } = values;
  const window = windowOf(values.starttime, values.endtime);
  return requestOf(method, values, [{ network, station, location, channel, ...window }]);
}

/** Lines of `name=value`, then lines of `NET STA LOC CHA [START END]`. */
export function parsePost(method: Method, body: string): AvailabilityRequest {
  const lines = body
    .split(/\r\n?|\n/)
    .map((line, i) => ({ text: line.trim(), number: i + 1 }))
    .filter(({ text }) => text !== "" && !text.startsWith("#"));
  const pairs = lines.flatMap(({ text }): [string, string][] => {
    const at = text.indexOf("=");
    return at < 0 ? [] : [[text.slice(0, at).trim(), text.slice(at + 1).trim()]];
  });
  const values = valuesOf(method, pairs);
  const misplaced = CODE_NAMES.find((name) => values[name] !== undefined);
  const wanted = lines.filter(({ text }) => !text.includes("="));
  if (misplaced || wanted.length === 0) {
    throw invalidInput("A POST names its channels in lines of NET STA LOC CHA [START END].");
  }
  if (wanted.length > MAX_SELECTIONS) {
    throw new Refusal(413, `A POST may have at most ${counted(MAX_SELECTIONS, "line")} of codes.`);
  }
  const selections = wanted.map(({ text, number }): ChannelSelection => {
    const fields = text.split(/\s+/);
    if (fields.length !== 4 && fields.length !== 6) {
      throw invalidInput(`Line ${number}, ${quoted(text)}, is not NET STA LOC CHA [START END].`);
    }
    const [network = "", station = "", location = "", channel = "", start, end] = fields;
    const window = windowOf(start ?? values.starttime, end ?? values.endtime);
    return { network, station, location, channel, ...window };
  });
  return requestOf(method, values, selections);
}
