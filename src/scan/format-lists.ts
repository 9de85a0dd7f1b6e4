/** What must be known of the formats without opening a file. */
import { FOLDER_SCANNERS } from "../formats/index.js";

/** A folder that holds a file of such a name may be one source. */
export const MARKERS = FOLDER_SCANNERS.map((scanner) => scanner.marker);

/** Their source is a folder, so its own name may give an attr too. */
export const FOLDER_FORMATS = ["XMLBinary"];

/** These take a time or an attr from the file's name, so a new name may change their records. */
export const NAME_READING_FORMATS = ["sentek", "febus_g1_csv", "segy"];

/** These may keep local time, so a new zone may change their records. */
export const LOCAL_TIME_FORMATS = [
  "APSensing_DTS_TRA",
  "APSensing_DTS_XML",
  "Sensornet_DDF",
  "Silixa_DTS_XML",
  "TDMS",
  "segy",
];
