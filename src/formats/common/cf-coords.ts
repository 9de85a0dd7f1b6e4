/** Coordinates that follow the CF conventions, in NetCDF and in plain HDF5. */
import type { Dataset } from "../../hdf5/node.js";
import type { Coord } from "../../model/record.js";
import { type CoordByRun, coordByRun } from "./array-patches.js";
import { storedNumericAxis, storedTimeAxis } from "./axis.js";
import { type TimeEncoding, timeEncodingOf } from "./cf-time.js";
import { decodedDtype, decoderOf, isPacked } from "./cf-values.js";
import { coordAddress, withAddress } from "./coord-values.js";
import { storedCoord } from "./hdf5-patch.js";
import { timesIn } from "./hdf5-times.js";
import type { StoredTimes } from "./time-runs.js";

export function encodedTimes(
  variable: Dataset,
  { toTime, ...encoding }: TimeEncoding,
): StoredTimes {
  return { ...timesIn(variable, toTime), ...encoding };
}

/** NaN where a value is missing. */
export function decodedNumbers(variable: Dataset): Float64Array {
  const decode = decoderOf(variable);
  return Float64Array.from(variable.numbers() as ArrayLike<number>, (value) =>
    Number(decode(value)),
  );
}

export function decodedCoord(dims: string[], variable: Dataset): Coord | CoordByRun {
  if (!variable.dtype) return storedCoord(dims, variable);
  const layout = { dims, shape: variable.shape };
  const encoding = timeEncodingOf(variable);
  if (encoding) {
    const times = BigInt64Array.from(variable.numbers() as ArrayLike<number>, encoding.toTime);
    return coordByRun(layout, times, (times) =>
      storedTimeAxis(dims, times, encoding.kind, encoding.rounding?.(times)),
    );
  }
  const options = { units: variable.text("units"), dtype: decodedDtype(variable) };
  const values = decodedNumbers(variable);
  const coord = coordByRun(layout, values, (numbers) => storedNumericAxis(dims, numbers, options));
  return withAddress(coord, plainAddress(variable, values, dims));
}

/** That of a variable which decoding leaves as it is stored. */
function plainAddress(variable: Dataset, decoded: Float64Array, dims: string[]) {
  const isPlain = decodedDtype(variable) === variable.dtype && !isPacked(variable);
  const isMasked = decoded.some(Number.isNaN);
  return isPlain && !isMasked ? coordAddress(variable, dims) : undefined;
}
