/** Encodes an array as NetCDF-4, in the layout that Python's `derive` writes too. */
import h5wasm, { type Dataset, type File, type GuessableDataTypes } from "h5wasm";
import type { ArrayCoord } from "../../arrays/labelled-array.js";
import type { AttrInput } from "../../model/record.js";
import { formatTime, NS_PER_SECOND } from "../../model/time.js";
import type { ResultArray } from "./result-array.js";

const BARE_DIM = "This is a netCDF dimension but not a netCDF variable.";
const TIME_ATTRS = { units: "nanoseconds since 1970-01-01", calendar: "proleptic_gregorian" };
const DURATION_ATTRS = { units: "nanoseconds", dtype: "timedelta64[ns]" };

/** They say how an input was stored, and a reader would apply them to the result. */
const ENCODING_ATTRS = /^(_.*|scale_factor|add_offset|missing_value|coordinates)$/;

type Attrs = Record<string, AttrInput | undefined>;

/** NetCDF has only text and numbers. A quantity or a duration gets a second attr for its units. */
function plainAttrs(
  name: string,
  attr: NonNullable<AttrInput>,
): [string, string | number | bigint][] {
  const given = typeof attr === "object" ? attr : { kind: undefined, value: attr };
  const { kind, value } = given;
  if (typeof value === "boolean") return [[name, BigInt(value)]];
  if (kind === "time" && typeof value === "bigint") return [[name, formatTime(value)]];
  if (kind === "duration" && typeof value === "bigint") {
    return [
      [name, Number(value) / Number(NS_PER_SECOND)],
      [`${name}_units`, "s"],
    ];
  }
  if ("units" in given && given.units)
    return [
      [name, value],
      [`${name}_units`, given.units],
    ];
  const isWhole = (kind ?? "int") === "int" && Number.isSafeInteger(value);
  return [[name === "data_units" ? "units" : name, isWhole ? BigInt(value) : value]];
}

function setAttrs(node: Dataset | File, attrs: Attrs): void {
  const plain = Object.entries(attrs).flatMap(([name, attr]) =>
    attr == null || ENCODING_ATTRS.test(name) ? [] : plainAttrs(name, attr),
  );
  for (const [name, value] of new Map(plain)) {
    if (typeof value === "string") node.create_attribute(name, value);
    else if (typeof value === "bigint") node.create_attribute(name, BigInt64Array.of(value), []);
    else node.create_attribute(name, Float64Array.of(value), []);
  }
}

function storedSamples({ data, dtype }: ResultArray): GuessableDataTypes {
  if (!dtype?.startsWith("complex")) return data;
  const parts = data as Float64Array;
  const part = (first: number) => parts.filter((_, at) => at % 2 === first);
  return new Map([
    ["r", part(0)],
    ["i", part(1)],
  ]);
}

const coordAttrs = ({ kind, units }: ArrayCoord): Attrs =>
  kind === "time" ? TIME_ATTRS : kind === "duration" ? DURATION_ATTRS : { units };

function writeArray(file: File, array: ResultArray): void {
  const { dims, shape, coords = {}, attrs = {} } = array;
  setAttrs(file, { Conventions: "CF-1.8" });
  const shapeOf = (along: readonly string[]) => along.map((dim) => shape[dims.indexOf(dim)]!);
  const variables = Object.entries(coords).map(([name, coord]) => {
    const dataset = file.create_dataset({ name, data: coord.values, shape: shapeOf(coord.dims) });
    setAttrs(dataset, coordAttrs(coord));
    if (dims.includes(name)) dataset.make_scale(name);
    return { dataset, along: dims.includes(name) ? [] : coord.dims };
  });
  for (const [axis, name] of dims.entries()) {
    if (Object.hasOwn(coords, name)) continue;
    const bare = file.create_dataset({ name, data: new Float32Array(shape[axis]!) });
    bare.make_scale(`${BARE_DIM}${String(shape[axis]).padStart(10)}`);
  }
  const data = file.create_dataset({ name: "data", data: storedSamples(array), shape });
  setAttrs(data, attrs);
  const others = Object.keys(coords).filter((name) => !dims.includes(name));
  if (others.length > 0) data.create_attribute("coordinates", others.join(" "));
  for (const { dataset, along } of [...variables, { dataset: data, along: dims }]) {
    for (const [axis, dim] of along.entries()) dataset.attach_scale(axis, `/${dim}`);
  }
}

const PATH_IN_MEMORY = "/spoolhouse-result.nc";

export async function netcdfBytes(array: ResultArray): Promise<Uint8Array> {
  const library = await h5wasm.ready;
  library.activate_throwing_error_handler();
  const file = new h5wasm.File(PATH_IN_MEMORY, "w");
  try {
    try {
      writeArray(file, array);
    } finally {
      file.close();
    }
    return library.FS.readFile(PATH_IN_MEMORY);
  } finally {
    library.FS.unlink(PATH_IN_MEMORY);
  }
}
