/** Variables whose decoding no address can state: times, booleans, and marks that JSON cannot hold. */
import type { Dataset } from "../../hdf5/node.js";
import { floatFor } from "../../model/array-address.js";
import {
  type Decoder,
  newSamples,
  type Samples,
  type SampleType,
} from "../../model/samples/samples.js";
import { timeEncodingOf } from "../common/cf-time.js";
import { decoderOf, isPacked, statedMissingValues } from "../common/cf-values.js";

function mapped(
  stored: Samples,
  dtype: SampleType,
  map: (value: number | bigint) => number | bigint,
) {
  const result = newSamples(dtype, stored.shape);
  for (let at = 0; at < stored.data.length; at++) result.data[at] = map(stored.data[at]!);
  return result;
}

export function variableDecoder(variable: Dataset): Decoder {
  return (ranges) => {
    const stored = variable.samples(ranges);
    const times = timeEncodingOf(variable);
    if (times) {
      return mapped(
        stored,
        times.kind === "time" ? "datetime64[ns]" : "timedelta64[ns]",
        times.toTime,
      );
    }
    if (variable.text("dtype") === "bool")
      return mapped(stored, "bool", (value) => (value ? 1 : 0));
    const isPlain = !isPacked(variable) && statedMissingValues(variable).length === 0;
    if (isPlain || stored.dtype.startsWith("complex")) return stored;
    const decode = decoderOf(variable);
    const dtype = isPacked(variable) ? "float64" : floatFor(variable.arrayAddress!.dtype);
    return mapped(stored, dtype, (value) => Number(decode(value)));
  };
}
