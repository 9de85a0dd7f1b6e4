/** Layouts for public datasets. docs/datasets.md says where each fact comes from. */
import type { Layout } from "./schema.js";

export const SHIPPED_LAYOUTS: readonly Layout[] = [
  {
    name: "foresee",
    description: "Penn State's FORESEE: adds distances.",
    paths: "FORESEE_UTC_*.hdf5",
    distance: { start: 0, step: 2.0419047677428144 },
    attrs: { data_type: "strain_rate" },
  },
  {
    name: "mars",
    description:
      "Monterey Bay's MARS cable: its numbers are counts a second, whatever the files say.",
    paths: "*Z.h5",
    formats: "AI4EPS",
    attrs: { data_type: "strain_rate", data_units: "count/s" },
  },
  {
    name: "porotomo",
    description:
      "PoroTomo's SEG-Y and DAS-HDF5: adds units, and the distances that DAS-HDF5 lacks.",
    paths: ["PoroTomo_iDAS*.sgy", "PoroTomo_iDAS*.h5"],
    formats: ["segy", "DASHDF5"],
    distance: { step: 1.021, if_missing: true },
    attrs: {
      data_type: "strain_rate",
      data_units: "rad",
      gauge_length: { value: 10, units: "m" },
      elongation_factor: { value: 116_000, units: "nm/s" },
    },
  },
  {
    name: "ridgecrest",
    description:
      "SCEDC's Ridgecrest North: hours of little-endian floats under an empty SEG-Y header.",
    paths: "??????????.segy",
    array: {
      dims: ["distance", "time"],
      raw: { dtype: "<f4", shape: [null, 900_000], header: 3600, row_header: 240 },
    },
    time: { start: { path: "%Y%m%d%H.segy" }, rate: 250 },
    distance: { start: 0, step: 8 },
    attrs: {
      data_type: "strain",
      data_units: "rad",
      gauge_length: { value: 8, units: "m" },
      elongation_factor: { value: 108.32, units: "nm" },
    },
  },
  {
    name: "safod",
    description: "SAFOD's events in .npy, each from 10 s before the time in its name.",
    paths: "*Z_mag*.npy",
    array: { dims: ["distance", "time"] },
    // Windows allows no colon in a name, so a copy may have another character there.
    time: { start: { path: "%Y-%m-%dT%H?%M?%S.%fZ_mag*.npy", offset: "-10s" }, rate: 250 },
    distance: { start: 0, step: 1 },
    attrs: { data_type: "strain", magnitude: { path: "*_mag{}.npy", scale: 1 } },
  },
  {
    name: "stanford",
    description:
      "Stanford 1, 2 and 3: takes the start from the name, and adds distances and units.",
    paths: "cbt_processed_*.sgy",
    time: { start: { path: "cbt_processed_%Y%m%d_%H%M%S.%f%z.sgy" } },
    distance: { start: 0, step: 8.16 },
    attrs: { data_type: "phase", data_units: "count" },
  },
];
