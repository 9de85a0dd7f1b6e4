import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { secondsToNs } from "../common/axis.js";
import {
  curvesIn,
  decimalIn,
  distanceAxis,
  distanceIn,
  profilePatch,
  stampIn,
  temperatureAttrs,
  wholeText,
} from "./profile.js";

const OPENING = /^\s*DTS Sentinel unit serial number/i;
const TITLES = /^length \((\w+)\)/i;

/** A `.ddf` file of a Halo, Oryx or Sentinel: tab-separated fields, then titles, then the rows. */
export function scanSensornet(file: SourceFile, opening: string): ScannedSource | undefined {
  if (!OPENING.test(opening)) return undefined;
  // The header's lines end in a bare CR, and the rows in CRLF.
  const lines = wholeText(file)
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .map((line) => line.trimEnd().split("\t"));
  const titlesAt = lines.findIndex(([first]) => TITLES.test(first!));
  const titles = lines[titlesAt];
  if (!titles) throw new Error("the Sensornet file is cut short: it has no column titles");
  if (titles.length < 2) throw new Error("the Sensornet file's columns are not separated by tabs");
  const fields = new Map(
    lines.slice(0, titlesAt).map(([name, value]) => [fieldName(name!), value?.trim()]),
  );
  const rows = lines.slice(titlesAt + 1);
  // A file that is still being written may end within a row.
  if (rows.length > 0 && rows.at(-1)!.length < titles.length) rows.pop();

  const [date, clock] = [fields.get("date"), fields.get("time")];
  const stamp = stampIn(date && clock && `${date} ${clock}`, "date and time");
  const isDoubleEnded = fields.get("differential loss correction") === "combined";
  const passOf = (way: string) =>
    secondsToNs(decimalIn(fields.get(`${way} acquisition time`)) ?? 0);
  const software = fields.get("software version number")?.replaceAll(",", ".");
  const patch = profilePatch({
    // The stamp is made when the forward pass ends.
    start: { ...stamp, time: stamp.time - passOf("forward") },
    duration: passOf("forward") + (isDoubleEnded ? passOf("reverse") : 0n),
    positions: distanceAxis(
      rows.map(([cell], at) => distanceIn(cell, at)),
      TITLES.exec(titles[0]!)![1],
    ),
    ...curvesIn(rows, [undefined, ...titles.slice(1).map(fieldName)]),
    attrs: {
      ...temperatureAttrs(/^temperature \(.*([CFK])\)/i.exec(titles[1]!)?.[1]),
      curves: titles.slice(1).map(fieldName).join(","),
      instrument_make: "Sensornet",
      instrument_model: fields.get("hardware model number"),
      instrument_id: fields.get("dts sentinel unit serial number"),
      software_version: software,
      installation: fields.get("installation"),
      channel: fields.get("forward channel")?.replace(/^channel /i, ""),
      is_double_ended: isDoubleEnded,
      reference_temperature: decimalIn(fields.get("t internal ref")),
      probe1_temperature: decimalIn(fields.get("t ext. ref 1")),
      probe2_temperature: decimalIn(fields.get("t ext. ref 2")),
    },
  });
  return { format: "Sensornet_DDF", version: "1", patches: [patch] };
}

/** In lower case, without its colon or its unit. */
const fieldName = (text: string): string => text.split(/[:(]/)[0]!.trim().toLowerCase();
