import { parse } from "csv-parse/sync";
import { bytesAt, bytesUpTo } from "../../model/bytes.js";
import type { Nanoseconds } from "../../model/record.js";
import { sliced } from "../../model/samples/samples.js";
import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { NS_PER_SECOND, parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, regularTimeAxis, secondsToNs } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";

/** The cells after each parameter's name, by that name in lower case with `_` for spaces. */
type Parameters = Map<string, string[]>;

const SNIFF_BYTES = 2048;
const MAX_PROFILE_BYTES = 64 * 1024 * 1024;
const PARAMETER_LINE = /^[ "]*Param[ "]*([;,\t]).*/gim;
const VALUE_LINE = /^[ "]*(?:[-+−.,\d]|nan|inf).*/gim;
const NUMBER = /^[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?$/i;
const GROUPED_NUMBER = /^[-+]?[1-9]\d{0,2}(?:[,\s'’]\d{3}(?!\d)|\.\d{3}[.,])[\d.,\s'’]*$/;
const AXIS_PARAMETERS = new Set(["start_time", "end_time", "fiberfrom", "fiberto", "mode"]);

/** One strain or temperature profile as text. */
export function scanFebusG1Text(file: SourceFile): ScannedSource | undefined {
  const opening = new TextDecoder().decode(bytesUpTo(file, 0, SNIFF_BYTES));
  const lines = [...opening.matchAll(PARAMETER_LINE)];
  const isG1 = lines.length >= 3 && lines.some(([line]) => /sampling resolution/i.test(line));
  // A title may come first, but not prose that merely quotes a header.
  if (!isG1 || opening.slice(0, lines[0]!.index).split("\n").length > 5) return undefined;
  if (/\.mtx$/i.test(file.name)) {
    throw new Error("Febus G1 spectra are not supported as text; export them as HDF5");
  }
  const patches = [readProfile(file, lines[0]![1]!)];
  return { format: "febus_g1_csv", version: "1", patches };
}

function readProfile(file: SourceFile, delimiter: string): ScannedPatch {
  if (file.size > MAX_PROFILE_BYTES) throw new Error("a G1 profile is over the limit of 64 MiB");
  const text = new TextDecoder().decode(bytesAt(file, 0, file.size));
  const header = [...text.matchAll(PARAMETER_LINE)];
  const parameters: Parameters = new Map(header.map(([line]) => parameterIn(line, delimiter)));

  const first = requiredNumber(parameters, "fiberfrom");
  const step = requiredNumber(parameters, "sampling_resolution");
  const steps = (requiredNumber(parameters, "fiberto") - first) / step;
  // The end is exclusive. Rounding first keeps 12000.000001 steps from making 12001 values.
  const planned = Math.ceil(Math.round(steps * 10) / 10);
  const lines = text.slice(header.at(-1)!.index).match(VALUE_LINE) ?? [];
  const count = lines.length;
  if (count === 0) throw new Error("the G1 profile has no values after its header");
  const start = requiredTime(parameters, "start_time");
  const duration = requiredTime(parameters, "end_time") - start;
  return {
    dims: ["distance", "time"],
    shape: [count, 1],
    decoder: (ranges) =>
      sliced({ dtype: "float64", shape: [count, 1], data: valuesIn(lines, delimiter) }, ranges),
    attrs: {
      ...profileAttrs(parameters, file.name),
      ...headerConflicts(count !== planned && "fiberTo"),
    },
    coords: {
      distance: regularNumericAxis("distance", { first, step, count, units: "m" }),
      time: regularTimeAxis("time", { first: start, step: duration, count: 1 }),
    },
  };
}

function valuesIn(lines: string[], delimiter: string): Float64Array {
  const rows: string[][] = parse(lines.join("\n"), {
    delimiter,
    trim: true,
    relax_column_count: true,
  });
  return Float64Array.from(rows, (cells, row) => {
    const [cell = "", name] = [cells[0], `value ${row + 1}`];
    if (cells.slice(1).some(Boolean))
      throw new Error(`${name} has several cells: ${quoted(lines[row]!)}`);
    if (/^[-+]?(nan|inf)/i.test(cell)) return Number(cell.replace(/inf.*/i, "Infinity"));
    const value = numberIn(cell, name);
    if (value === undefined) throw new Error(`${name} is ${quoted(cell)}, which is not a number`);
    return value;
  });
}

function parameterIn(line: string, delimiter: string): [name: string, cells: string[]] {
  try {
    const [, name = "", ...cells] = parse(line, { delimiter, trim: true })[0]!;
    return [name.toLowerCase().replace(/\s/g, "_"), cells];
  } catch {
    throw new Error(`the G1 header line ${quoted(line)} has a stray quote`);
  }
}

function profileAttrs(parameters: Parameters, fileName: string) {
  const mode = parameters.get("mode")?.[0]?.toLowerCase();
  const others = [...parameters]
    .filter(([name]) => !AXIS_PARAMETERS.has(name))
    .map(([name, [cell = ""]]) => {
      const number = numberIn(cell, name);
      if (number === undefined) return [name, /^-?(nan|inf)$/i.test(cell) ? "" : cell] as const;
      return [
        name,
        name === "channel" && Number.isInteger(number) ? BigInt(number) : number,
      ] as const;
    });
  return attrsOf([
    ...others,
    ["data_type", mode],
    ["data_units", mode && (mode === "strain" ? "microstrain" : "degC")],
    ["data_category", "DSS"],
    ["instrument_id", /^([^_]+)_[^_]+_\d{4}-\d\d-\d\dT/.exec(fileName)?.[1]],
  ]);
}

/** A decimal comma is read, unless it could as well separate thousands. */
function numberIn(cell: string, name: string): number | undefined {
  const text = cell.replace("−", "-");
  if (GROUPED_NUMBER.test(text)) {
    throw new Error(`${name} is ${quoted(cell)}; save the file without thousands separators`);
  }
  return NUMBER.test(text) ? Number(text.replace(",", ".")) : undefined;
}

function requiredNumber(parameters: Parameters, name: string): number {
  const cell = parameters.get(name)?.[0];
  if (cell === undefined) throw new Error(`the G1 header lacks the parameter ${name}`);
  const number = numberIn(cell, name);
  if (number === undefined) throw new Error(`${name} is ${quoted(cell)}, which is not a number`);
  return number;
}

/** The date beside the seconds shows whether a spreadsheet has rounded them. */
function requiredTime(parameters: Parameters, name: string): Nanoseconds {
  const time = secondsToNs(requiredNumber(parameters, name));
  const [seconds, date = ""] = parameters.get(name)!;
  const difference = time - (parseTime(date) ?? time);
  if (difference > NS_PER_SECOND || difference < -NS_PER_SECOND) {
    throw new Error(`${name} is ${seconds} s, which is not ${date}; index the original file`);
  }
  return time;
}
