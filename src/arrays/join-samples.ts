/** Lays the samples of a piece's members side by side. */
import { invalidInput } from "../errors.js";
import {
  newSamples,
  paste,
  type Samples,
  type SampleType,
  sampleBytes,
  sizeOf,
} from "../model/samples/samples.js";
import type { IndexRange } from "../plans/ranges.js";

type Box = readonly (readonly IndexRange[] | undefined)[];

export interface Block {
  samples: Samples;
  start: number[];
  /** Turns its values into the units that were asked for. */
  factor: number | undefined;
  /** The boxes that are to be NaN. Each has ranges for each axis, or undefined for all of it. */
  mask?: readonly Box[] | undefined;
}

const isInexact = (dtype: SampleType) => /^(float|complex)/.test(dtype);

function holds(dtype: SampleType, value: number): boolean {
  if (isInexact(dtype)) return true;
  if (!dtype.includes("int") || !Number.isInteger(value)) return false;
  const wrap = dtype.startsWith("u") ? BigInt.asUintN : BigInt.asIntN;
  return wrap(8 * sampleBytes(dtype), BigInt(value)) === BigInt(value);
}

/** The blocks' own type if it can hold everything, and otherwise the narrowest float that can. */
function typeFor(blocks: Block[], fill: number | undefined): SampleType {
  const types = [...new Set(blocks.map(({ samples }) => samples.dtype))];
  const [own] = types as [SampleType];
  const needsFloats = blocks.some(({ factor, mask }) => (factor ?? mask) !== undefined);
  const mustWiden =
    (needsFloats && (!isInexact(own) || own === "float16")) ||
    (fill !== undefined && !holds(own, fill));
  if (types.length === 1 && !mustWiden) return own;
  if (types.some((dtype) => /complex|\[ns/.test(dtype))) {
    throw invalidInput(
      `Samples of ${types.join(" and ")} cannot be joined, filled, masked or scaled as one array.`,
    );
  }
  const isNarrow = (dtype: SampleType) => sampleBytes(dtype) <= (isInexact(dtype) ? 4 : 2);
  return types.every(isNarrow) ? "float32" : "float64";
}

function blank({ data, shape }: Samples, box: Box, axis = 0, offset = 0): void {
  const stride = data.length / sizeOf(shape.slice(0, axis + 1));
  const isLast = box.slice(axis + 1).every((ranges) => ranges === undefined);
  for (const { from, to } of box[axis] ?? [{ from: 0, to: shape[axis] ?? 1 }]) {
    if (isLast)
      (data as Float64Array).fill(Number.NaN, offset + from * stride, offset + to * stride);
    else
      for (let at = from; at < to; at++)
        blank({ data, shape } as Samples, box, axis + 1, offset + at * stride);
  }
}

function scaled({ samples, factor, mask = [] }: Block, dtype: SampleType): Samples {
  const result = samples.dtype === dtype ? samples : newSamples(dtype, samples.shape);
  const [from, to] = [samples.data, result.data as Float64Array];
  if (from instanceof BigInt64Array || from instanceof BigUint64Array) {
    if (result !== samples) to.set(Float64Array.from(from, Number));
  } else if (result !== samples) to.set(from);
  if (factor !== undefined) for (let at = 0; at < to.length; at++) to[at]! *= factor;
  for (const box of mask) blank(result, box);
  return result;
}

/** There is at least one block. `fill` goes where none lies. */
export function joinSamples(blocks: Block[], shape: number[], fill?: number): Samples {
  const dtype = typeFor(blocks, fill);
  if (blocks.length === 1 && String(blocks[0]!.samples.shape) === String(shape)) {
    return scaled(blocks[0]!, dtype);
  }
  const result = newSamples(dtype, shape);
  const { data } = result;
  if (fill !== undefined && dtype.startsWith("complex")) {
    for (let at = 0; at < data.length; at += 2) data[at] = fill;
  } else if (fill !== undefined)
    data.fill((dtype.endsWith("int64") ? BigInt(fill) : fill) as never);
  for (const block of blocks) paste(scaled(block, dtype), result, block.start);
  return result;
}
