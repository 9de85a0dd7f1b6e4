import type { Nanoseconds } from "../../model/record.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { secondsToNs } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";
import { elementsAt, textAt, type XmlElement } from "../xml.js";
import { decimalIn, profilePatch, stampIn } from "./profile.js";
import { logContents, readWitsml } from "./witsml.js";

const ROOT_TAG = /<(logs|wellLogs)\s/;
/**
 * Version 4 puts its own settings first. Later versions put them last, where a truncated file loses
 * them.
 */
const MARK = /<forwardMeasurementChannel>|<classWitsml>length along fiber</;

/** Silixa's Ultima and XT-DTS. Software 4 writes a `wellLog`, and later versions a `log`. */
export function scanSilixaXml(file: SourceFile, opening: string): ScannedSource | undefined {
  const witsml = readWitsml(file, opening, ROOT_TAG, MARK);
  if (!witsml) return undefined;
  const logs = [...elementsAt(witsml.root, "log"), ...elementsAt(witsml.root, "wellLog")];
  if (logs.length !== 1) throw new Error(`the Silixa file has ${logs.length} logs, and not one`);
  const [log] = logs;
  const [custom] = elementsAt(log, "customData");
  const stamp = (name: string, inVersion4: string) =>
    stampIn(textAt(log, name) ?? textAt(log, inVersion4), name);
  const start = stamp("startDateTimeIndex", "minDateTimeIndex");
  const stated = stamp("endDateTimeIndex", "maxDateTimeIndex").time - start.time;
  const isDoubleEnded = textAt(custom, "isDoubleEnded") === "1";
  const { positions, attrs, ...contents } = logContents(log, witsml.rows);
  const isOff = (name: string, actual: number) =>
    Math.abs((decimalIn(textAt(log, name)) ?? actual) - actual) > Math.abs(positions.step ?? NaN);
  const software = textAt(custom, "SystemSettings/@softwareVersion");
  const patch = profilePatch({
    start,
    duration: isDoubleEnded ? withReversePass(stated, custom) : stated,
    positions,
    ...contents,
    attrs: {
      ...attrs,
      instrument_make: "Silixa",
      instrument_id:
        textAt(custom, "SystemSettings/HardwareSettings/UltimaSerialNumber") ??
        textAt(log, "nameWell"),
      software_version: software?.replace(/&#x[ad];/gi, "").trim(),
      channel: textAt(custom, "forwardMeasurementChannel"),
      reverse_channel: isDoubleEnded ? textAt(custom, "reverseMeasurementChannel") : undefined,
      is_double_ended: isDoubleEnded,
      reference_temperature: decimalIn(textAt(custom, "referenceTemperature")),
      probe1_temperature: decimalIn(textAt(custom, "probe1Temperature")),
      probe2_temperature: decimalIn(textAt(custom, "probe2Temperature")),
      ...headerConflicts(
        isOff("startIndex", positions.min!) && "startIndex",
        isOff("endIndex", positions.max!) && "endIndex",
        stated < 0n && "endDateTimeIndex",
      ),
    },
  });
  const version = /(\d+)\.\d/.exec(software ?? "")?.[1] ?? "";
  return { format: "Silixa_DTS_XML", version, patches: [patch] };
}

/** Some versions end a double-ended reading after its forward pass, and others after both. */
function withReversePass(stated: Nanoseconds, custom: XmlElement | undefined): Nanoseconds {
  const channels = elementsAt(custom, "UserConfiguration/ChannelConfiguration");
  const passOn = (field: string) => {
    const channel = channels[Number(textAt(custom, field)) - 1];
    return secondsToNs(decimalIn(textAt(channel, "AcquisitionConfiguration/AcquisitionTime")) ?? 0);
  };
  const [forward, reverse] = ["forward", "reverse"].map((way) =>
    passOn(`${way}MeasurementChannel`),
  );
  return stated < forward! + reverse! ? stated + reverse! : stated;
}
