import { type Dataset, type Group, required } from "../../hdf5/node.js";
import { integerOf, type Value } from "../../hdf5/values.js";
import type { ScannedPatch } from "../../model/scanner.js";
import { lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf, unitAttr } from "../common/attrs.js";
import { regularNumericAxis } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";
import type { Hdf5Format } from "../common/hdf5-patch.js";
import { knownUnit, rawSignal } from "./signal.js";
import { prodmlTimes } from "./times.js";

const SIGNATURE = ["NumberOfLoci", "SpatialSamplingInterval", "StartLocusIndex"];

/** What all the patches of a file share. */
interface Acquisition {
  group: Group;
  attrs: Record<string, unknown>;
  spacing: { step: number; units?: string };
}

export const prodml: Hdf5Format = (root) => {
  const group = root.group("Acquisition");
  if (!group?.hasAttributes(...SIGNATURE)) return undefined;
  // DASPy writes the same tree with no id. Files from before the standard have no version.
  if (!group.hasAttributes("schemaVersion", "uuid") && !group.hasAttributes("AcquisitionId")) {
    return undefined;
  }
  const version = group.text("schemaVersion");
  const acquisition = readAcquisition(group, version);
  const bandGroups = group.group("Processed")?.groups(/^fbe/i) ?? [];
  const patches = [
    ...bandGroups.flatMap((bands) => bandPatches(acquisition, bands, bandGroups.length > 1)),
    ...group.groups(/^raw/i).flatMap((raw) => rawPatches(acquisition, raw)),
  ];
  return { format: "PRODML", version: version ?? "draft", patches };
};

function readAcquisition(group: Group, version: string | undefined): Acquisition {
  const unitsOf = (name: string) =>
    group.text(`${name}Unit`) ?? group.text(`${name}Units`) ?? group.text(`${name}.uom`);
  // The drafts had no attributes for units, and gave every length in metres.
  const lengthUnitsOf = (name: string) => unitsOf(name) ?? (version ? undefined : "m");
  const step = group.requiredNumber("SpatialSamplingInterval");
  const attrs = {
    gauge_length: group.number("GaugeLength"),
    gauge_length_units: unitAttr(lengthUnitsOf("GaugeLength")),
    pulse_width: group.number("PulseWidth"),
    pulse_width_units: unitAttr(unitsOf("PulseWidth")),
    pulse_rate: group.number("PulseRate"),
    pulse_rate_units: unitsOf("PulseRate"),
    acquisition_id: group.text("AcquisitionId"),
    facility_id: group.text("FacilityId"),
    service_company_name: group.text("ServiceCompanyName"),
    schema_version: version,
  };
  return { group, attrs, spacing: { step, units: lengthUnitsOf("SpatialSamplingInterval") } };
}

function rawPatches(acquisition: Acquisition, raw: Group): ScannedPatch[] {
  const data = raw.dataset("RawData");
  if (!data) return [];
  const { dims, time, loci, conflicts } = axesOf(
    acquisition,
    raw,
    data,
    raw.dataset("RawDataTime"),
  );
  const firstLocus =
    raw.number("StartLocusIndex") ?? acquisition.group.requiredNumber("StartLocusIndex");
  const own = attrsOf(rawSignal(acquisition.group, raw, data));
  const attrs = Object.assign(attrsOf(acquisition.attrs), own, conflicts);
  const coords = { distance: distanceAxis(acquisition, firstLocus, loci) };
  return patchesOf(data, { id: raw.name, dims, time, coords, attrs });
}

function bandPatches(acquisition: Acquisition, group: Group, qualify: boolean): ScannedPatch[] {
  const bands = group.datasets(/^fbedata\[/i);
  const [times] = group.datasets(/DataTime$/i);
  const shared = {
    ...acquisition.attrs,
    data_type: "frequency_band_energy",
    raw_reference: group.text("RawReference"),
    transform_type: group.text("TransformType"),
    transform_size: group.number("TransformSize"),
    window_function: group.text("WindowFunction"),
    window_size: integerOf(group.attribute("WindowSize")),
    window_overlap: integerOf(group.attribute("WindowOverlap")),
  };
  return bands.flatMap((band) => {
    const { dims, time, loci, conflicts } = axesOf(acquisition, group, band, times);
    const attrs = attrsOf({
      ...shared,
      data_units: knownUnit(band.text("FbeDataUnit") ?? group.text("FbeDataUnit")),
      start_frequency: band.number("StartFrequency") ?? 0,
      end_frequency: band.number("EndFrequency"),
      ...conflicts,
    });
    const id = qualify ? `${group.name}/${band.name}` : band.name;
    const coords = { distance: bandDistanceAxis(acquisition, group, loci) };
    return patchesOf(band, { id, dims, time, coords, attrs });
  });
}

/**
 * The array's own shape overrules the counts in its header, and can show that the stated order of
 * axes is wrong.
 */
function axesOf(acquisition: Acquisition, group: Group, data: Dataset, times: Dataset | undefined) {
  const stated = data.attribute("Dimensions") ?? group.attribute("Dimensions");
  const named = dimsOf(stated);
  const lengths = lengthsOf(data, ...named);
  const rows = required(lengths.time, `time in the Dimensions of ${data.path}`);
  const columns = required(lengths.distance, `locus in the Dimensions of ${data.path}`);
  const statedLoci = group.number("NumberOfLoci") ?? acquisition.group.number("NumberOfLoci");
  const isSwapped = rows !== columns && columns === times?.count && rows === statedLoci;
  const [samples, loci] = isSwapped ? [columns, rows] : [rows, columns];
  const { time, conflicts } = prodmlTimes({
    group,
    data,
    times,
    rows: samples,
    isDraft: !acquisition.group.hasAttributes("schemaVersion"),
  });
  return {
    dims: isSwapped ? named.toReversed() : named,
    time,
    loci,
    conflicts: headerConflicts(
      ...conflicts,
      statedLoci !== loci && "NumberOfLoci",
      isSwapped && stated !== undefined && "Dimensions",
    ),
  };
}

function dimsOf(stored: Value): string[] {
  const names = String(stored ?? "").match(/[^\s,]+/g) ?? ["time", "distance"];
  return names.map((name) => name.toLowerCase().replace("locus", "distance"));
}

function distanceAxis({ spacing }: Acquisition, firstLocus: number, count: number) {
  const { step, units } = spacing;
  return regularNumericAxis("distance", { first: firstLocus * step, step, count, units });
}

/** A band group's start counts from the acquisition's first locus, or from 0 if that cannot fit. */
function bandDistanceAxis(acquisition: Acquisition, group: Group, count: number) {
  const loci = acquisition.group.requiredNumber("NumberOfLoci");
  const start = group.number("StartLocusIndex") ?? 0;
  const isPosition = start >= 0 && start + count <= loci;
  const origin = isPosition ? acquisition.group.requiredNumber("StartLocusIndex") : 0;
  return distanceAxis(acquisition, origin + start, count);
}
