/** WITSML logs, in which Silixa and AP Sensing both export a reading. */
import type { SourceFile } from "../../model/scanner.js";
import { elementsAt, parseXml, textAt, type XmlElement } from "../xml.js";
import {
  curvesIn,
  distanceAxis,
  distanceIn,
  MAX_TEXT_BYTES,
  type Profile,
  temperatureAttrs,
  wholeText,
} from "./profile.js";

export interface Witsml {
  /** Without the data rows. */
  root: XmlElement;
  /** The text of each `<data>` element. */
  rows: string[];
}

const DATA_ROW = /<data(?:\s[^<>]*)?>([^<]*)<\/data>\s*/g;

/** Undefined unless the file opens a WITSML document with this root, and has `mark` somewhere. */
export function readWitsml(
  file: SourceFile,
  opening: string,
  rootTag: RegExp,
  mark: RegExp,
): Witsml | undefined {
  const isWitsml = /^\s*</.test(opening) && rootTag.test(opening) && opening.includes("witsml.org");
  // Drilling logs are WITSML too, and may be far larger than any reading.
  if (!isWitsml || (file.size > MAX_TEXT_BYTES && !mark.test(opening))) return undefined;
  const text = wholeText(file);
  if (!mark.test(text)) return undefined;
  // The rows are taken out first, since parsing them as elements would take most of the time.
  const rows: string[] = [];
  const header = text.replace(DATA_ROW, (_, row: string) => {
    rows.push(row);
    return "";
  });
  return { root: parseXml(header.trimStart(), "the DTS file's XML, without its rows,"), rows };
}

/** A log's distances and curves, and attrs that say what they are. */
export function logContents(
  log: XmlElement | undefined,
  rows: string[],
): Pick<Profile, "positions" | "samples" | "curves" | "attrs"> {
  const curves = elementsAt(log, "logCurveInfo").map((curve) => ({
    name: textAt(curve, "mnemonic") ?? "",
    unit: textAt(curve, "unit"),
  }));
  const column = curves.findIndex(({ name }) => name === "LAF");
  if (column < 0) throw new Error("the DTS file has no curve LAF, the length along the fibre");
  const table = rows.map((row) => row.split(","));
  const distances = table.map((cells, at) => {
    // Decimal commas would show here, as too many cells.
    if (cells.length === curves.length) return distanceIn(cells[column], at);
    throw new Error(`data row ${at + 1} has ${cells.length} values, for ${curves.length} curves`);
  });
  const temperature = curves.find(({ name }) => name === "TMP" || name === "TEMP");
  return {
    positions: distanceAxis(distances, curves[column]!.unit),
    ...curvesIn(
      table,
      curves.map(({ name }, at) => (at === column ? undefined : name)),
      temperature && curves.indexOf(temperature),
    ),
    attrs: {
      ...(temperature && temperatureAttrs(temperature.unit)),
      curves: curves.flatMap(({ name }, at) => (at === column ? [] : name)).join(","),
    },
  };
}
