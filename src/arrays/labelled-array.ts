import type { Attr, CoordKind } from "../model/record.js";
import type { Samples } from "../model/samples/samples.js";

export interface ArrayCoord {
  kind: CoordKind;
  dims: string[];
  /** With the last dim varying fastest. Times and durations are nanoseconds. */
  values: Float64Array | BigInt64Array | string[];
  units?: string;
}

/** Samples in memory, with the index's coords and attrs. The last dim varies fastest in `data`. */
export interface LabelledArray extends Samples {
  dims: string[];
  coords: Record<string, ArrayCoord>;
  /** Those on which all its patches agree. */
  attrs: Record<string, Attr>;
  /** The id of the window that it was cut for, if any. */
  window?: string;
  /** For a chunk or a window: whether it lacks samples that it has room for. */
  partial?: boolean;
}
