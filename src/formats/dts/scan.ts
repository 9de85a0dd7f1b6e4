import { bytesUpTo } from "../../model/bytes.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { scanApSensingTrace, scanApSensingXml } from "./ap-sensing.js";
import { scanSensornet } from "./sensornet.js";
import { scanSensortran } from "./sensortran.js";
import { scanSilixaXml } from "./silixa.js";

const OPENING_BYTES = 16 * 1024;

/** One scanner for all the DTS formats, so that a file's opening is decoded once. */
export function scanDts(file: SourceFile): ScannedSource | undefined {
  const opening = new TextDecoder().decode(bytesUpTo(file, 0, OPENING_BYTES));
  return (
    scanSilixaXml(file, opening) ??
    scanApSensingXml(file, opening) ??
    scanApSensingTrace(file, opening) ??
    scanSensornet(file, opening) ??
    scanSensortran(file)
  );
}
