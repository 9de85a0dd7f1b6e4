import { type Dataset, type Group, required } from "../../hdf5/node.js";
import type { Nanoseconds } from "../../model/record.js";
import { patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { storedTimeAxis } from "../common/axis.js";
import { type Hdf5Format, storedCoord } from "../common/hdf5-patch.js";
import { microsecondsToNs, requiredTime } from "../common/hdf5-times.js";
import { measuredIn } from "../common/strain.js";

/** `07/15/2023 10:52:09.112303` */
const MONTH_FIRST = /^(\d\d?)\/(\d\d?)\/(\d{4})/;

/** Neubrex's exports of strain and temperature. */
export const neubrexRfs: Hdf5Format = (root) => {
  const data = root.has("depth", "stamps") ? root.dataset("data") : undefined;
  if (!data?.hasAttributes("DataUnitLabel", "StartDateTime", "EndDateTime")) return undefined;
  const coords = {
    // An export holds chosen readings and states no rate, so it stays one patch.
    time: storedTimeAxis("time", timesOf(root, data)),
    distance: storedCoord(["distance"], root.requiredDataset("depth")),
  };
  const attrs = attrsOf({
    api: data.text("API"),
    field_name: data.text("FieldName"),
    well_id: data.text("WellID"),
    well_name: data.text("WellName"),
    well_bore_id: data.text("WellboreID") ?? data.text("WellBoreID"),
    // Here F and C are degrees, not farads and coulombs.
    ...measuredIn(
      data
        .text("DataUnitLabel")
        ?.replaceAll("-", "")
        .replace(/^[FC]$/, "deg$&"),
    ),
  });
  const patches = patchesOf(data, { dims: ["time", "distance"], coords, attrs });
  return { format: "NeubrexRFS", version: "1", patches };
};

function timesOf(root: Group, data: Dataset): Nanoseconds[] {
  const microseconds = root.dataset("stamps_unix");
  if (microseconds) return Array.from(microseconds.floats(), microsecondsToNs);
  const zone = required(data.text("TimeZoneFormat"), "the time zone of the stamps");
  const stamps = root.requiredDataset("stamps").values();
  return stamps.map((stamp) =>
    requiredTime(String(stamp).replace(MONTH_FIRST, "$3-$1-$2") + zone, "a stamp"),
  );
}
