/** Tables laid out as `spool.get_contents()` is, and spelt as pandas saves them. */
import { expect, test } from "vitest";
import { formatTable } from "../../src/tables/formats.js";
import { tableOf } from "../../src/tables/table.js";
import { collect } from "../support/records.js";
import { appended, at, float } from "./files.js";

const CSV = `,path,file_format,file_version,_patch_id,source_patch_id,dims,time_min,time_max,time_step,_time_def_key,_time_units,_frequency_units,frequency_min,frequency_max,frequency_step,lag_time_min,lag_time_max,lag_time_step,station,data_units,gauge_length,gauge_length_units,whitened
0,raw/a.h5,PRODML,2.0,8,Raw[0],"time,frequency",2024-01-01 00:00:00.000000001,2024-01-01 00:00:09.999000000,0 days 00:00:00.001000,fp:01,1 s,1 / s,0.0,50.0,0.5,NaT,NaT,NaT,007,1 / s,10.0,m,
1,xcorr/b.h5,DASDAE,1,9,,lag_time,NaT,,,fp:02,1 s,,,,,-1 days +23:59:55,0 days 00:00:05,0 days 00:00:00.004000,,,,,True
`;

const [START, END] = [at("2024-01-01", 1n), at("2024-01-01T00:00:09.999Z")];

const RECORDS = [
  {
    source_path: "raw/a.h5",
    source_format: "PRODML",
    format_version: "2.0",
    source_patch_id: "Raw[0]",
    dims: ["time", "frequency"],
    attrs: {
      station: "007",
      data_units: { kind: "unit", value: "1/s" },
      gauge_length: float(10),
      gauge_length_units: "m",
    },
    coords: {
      time: { kind: "time", min: START, max: END, step: 1_000_000n, units: "s" },
      frequency: { kind: "numeric", min: 0, max: 50, step: 0.5, units: "1/s" },
    },
  },
  {
    source_path: "xcorr/b.h5",
    source_format: "DASDAE",
    format_version: "1",
    source_patch_id: "0",
    dims: ["lag_time"],
    attrs: { whitened: true },
    coords: {
      lag_time: { kind: "duration", min: -5_000_000_000n, max: 5_000_000_000n, step: 4_000_000n },
    },
  },
];

test("as CSV", async () => {
  expect(await appended(CSV)).toEqual(RECORDS);
});

test("as Parquet", async () => {
  const columns = {
    path: ["str", "raw/a.h5", "xcorr/b.h5"],
    file_format: ["str", "PRODML", "DASDAE"],
    file_version: ["str", "2.0", "1"],
    _patch_id: ["int", 8, 9],
    source_patch_id: ["str", "Raw[0]", ""],
    dims: ["str", "time,frequency", "lag_time"],
    time_min: ["time", START],
    time_max: ["time", END],
    time_step: ["duration", 1_000_000n],
    _time_units: ["str", "1 s", "1 s"],
    _frequency_units: ["str", "1 / s"],
    frequency_min: ["float", 0],
    frequency_max: ["float", 50],
    frequency_step: ["float", 0.5],
    lag_time_min: ["duration", null, -5_000_000_000n],
    lag_time_max: ["duration", null, 5_000_000_000n],
    lag_time_step: ["duration", null, 4_000_000n],
    station: ["str", "007", ""],
    data_units: ["str", "1 / s", ""],
    gauge_length: ["float", 10],
    gauge_length_units: ["str", "m"],
    whitened: ["bool", null, true],
  };
  const [types, ...rows] = [0, 1, 2].map((i) =>
    Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, cells[i]])),
  );
  const file = Buffer.concat(await collect(formatTable(tableOf(types, rows), "parquet")));
  expect(await appended(file, {}, "contents.parquet")).toEqual(RECORDS);
});
