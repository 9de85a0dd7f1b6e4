/** AP Sensing's two exports of a reading. Both are in local time, and neither says how long it took. */
import { statesZone } from "../../model/local-time.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { parseTime } from "../../model/time.js";
import { headerConflicts } from "../common/conflicts.js";
import { elementsAt, textAt } from "../xml.js";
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
import { logContents, readWitsml } from "./witsml.js";

const MAKE = "AP Sensing";
/** The cells of a trace's row that follow its distance. */
const TRACE_CURVES = ["trace", "log_ratio", "loss"];

export function scanApSensingXml(file: SourceFile, opening: string): ScannedSource | undefined {
  const witsml = readWitsml(file, opening, /<WITSMLComposite\s/, /<serviceCompany>\s*AP Sensing/i);
  if (!witsml) return undefined;
  const { root, rows } = witsml;
  const logs = elementsAt(root, "wellSet/well/wellboreSet/wellbore/wellLogSet/wellLog");
  if (logs.length !== 1) throw new Error(`the ${MAKE} file has ${logs.length} logs, and not one`);
  const [wellbore] = elementsAt(root, "wellSet/well/wellboreSet/wellbore");
  const system = textAt(wellbore, "dtsInstalledSystemSet/dtsInstalledSystem/@uid");
  const [, model, serial = system] = /^([^-]+)-(.+)$/.exec(system ?? "") ?? [];
  const exported = textAt(root, "documentInfo/FileCreationInformation/FileCreationDate") ?? "";
  const exportTime = statesZone(exported) ? parseTime(exported) : undefined;
  const { attrs, ...contents } = logContents(logs[0], rows);
  const patch = profilePatch({
    start: stampIn(textAt(logs[0], "creationDate"), "creationDate"),
    ...contents,
    attrs: {
      ...attrs,
      instrument_make: MAKE,
      instrument_model: model,
      instrument_id: serial,
      channel: textAt(wellbore, "dtsMeasurementSet/dtsMeasurement/connectedToFiber/@uidRef"),
      well_name: textAt(root, "wellSet/well/name"),
      well_bore_id: textAt(wellbore, "@uid"),
      // The time of export hints at the zone, but cannot settle it, since a reading may be exported
      // at any later time.
      export_time: exportTime && { kind: "time", value: exportTime },
    },
  });
  return { format: "APSensing_DTS_XML", version: textAt(root, "@version") ?? "", patches: [patch] };
}

/** A `.tra` file: `[sections]` of `name;value` lines, of which `[Trace.N]` has a row for each point. */
export function scanApSensingTrace(file: SourceFile, opening: string): ScannedSource | undefined {
  if (!/^\s*\[/.test(opening) || !/^DTSFileType;Trace\s*$/m.test(opening)) return undefined;
  const { fields, rows } = readTraceSections(wholeText(file));
  const field = (name: string) => fields.get(name);
  if (field("Trace/Binary") === "True") throw new Error(`binary ${MAKE} traces are not supported`);
  const clock = ["Hour", "Minute", "Second"].map((part) => field(`Trace.N/Time.${part}`));
  const date = ["Year", "Month", "Day"].map((part) => field(`Trace.N/Date.${part}`));
  if ([...clock, ...date].includes(undefined)) {
    throw new Error(`the ${MAKE} trace is cut short: it lacks the date and time after its rows`);
  }
  const time = `${date.join("-")}T${clock.map((part) => part!.padStart(2, "0")).join(":")}`;
  const points = decimalIn(field("Trace/Points")) ?? rows.length;
  const patch = profilePatch({
    start: stampIn(time, "the trace's date"),
    positions: distanceAxis(
      rows.map(([cell], at) => distanceIn(cell, at)),
      "m",
    ),
    ...curvesIn(rows, [undefined, ...TRACE_CURVES].slice(0, rows[0]?.length)),
    attrs: {
      ...(field("Trace/TraceType") === "Temp" && temperatureAttrs("C")),
      instrument_make: MAKE,
      instrument_model: field("Trace/InstrumentModel"),
      instrument_id: field("Trace/InstrumentSerial"),
      software_version: field("General/SoftwareVersion"),
      channel: field("General/ChannelNumber"),
      is_double_ended: field("Trace/DualEnded") === "True",
      ...headerConflicts(points !== rows.length && "Points"),
    },
  });
  return { format: "APSensing_DTS_TRA", version: "1", patches: [patch] };
}

/** The values by `section/name`, and the cells of each row after its number. */
function readTraceSections(text: string): { fields: Map<string, string>; rows: string[][] } {
  const fields = new Map<string, string>();
  const rows: string[][] = [];
  let section = "";
  for (const line of text.split(/[\r\n]+/)) {
    const [name = "", ...cells] = line.split(";").map((cell) => cell.trim());
    if (name.startsWith("[")) {
      section = name.slice(1, -1).replace(/^Trace\.\d+$/, "Trace.N");
      if (section === "Trace.N" && rows.length > 0) {
        throw new Error(`${MAKE} files of several traces are not supported`);
      }
    } else if (section === "Trace.N" && /^\d+$/.test(name)) rows.push(cells);
    else fields.set(`${section}/${name}`, cells[0] ?? "");
  }
  return { fields, rows };
}
