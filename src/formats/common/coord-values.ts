/**
 * A coord's summary has only the ends of uneven values. Whatever makes such a summary notes here how
 * to get the values again, and where they are stored, so that no format has to pass those along.
 */
import { type ArrayAddress, packedArray } from "../../model/array-address.js";
import type { Coord } from "../../model/record.js";
import type { CoordValues } from "../../model/samples/samples.js";
import type { ScannedAddress } from "../../model/scanner.js";

const valuesOf = new WeakMap<Coord, () => CoordValues>();
const addresses = new WeakMap<object, ArrayAddress>();

export const isUneven = ({ step, count, min }: Coord): boolean =>
  !step && count !== 1 && min !== undefined;

/** The registration is for this very object. A copy of the coord does not have it. */
export function withValues<Described extends Coord>(coord: Described, values: () => CoordValues) {
  if (!coord.step) valuesOf.set(coord, values);
  return coord;
}

export const notedValues = (coord: Coord): CoordValues | undefined => valuesOf.get(coord)?.();

/**
 * The address of values that are stored in this shape, as that of a coord along `dims`. A line is
 * often stored with further axes of length 1.
 */
export function coordAddress(
  stored: { shape: number[]; arrayAddress?: ScannedAddress | undefined },
  dims: string[],
): ArrayAddress | undefined {
  const { shape, arrayAddress: address } = stored;
  if (!address || address.read || /[bc]/.test(address.dtype)) return undefined;
  if (shape.length === dims.length) return address;
  const isLine = dims.length === 1 && shape.filter((length) => length > 1).length === 1;
  if (!isLine || !address.strides) return undefined;
  return { ...address, ...packedArray(address.dtype, address.offset!, [1]) };
}

/** `coord` is a summary, or a function that makes one for each run. */
export function withAddress<Described extends object>(
  coord: Described,
  address: ArrayAddress | undefined,
) {
  if (address) addresses.set(coord, address);
  return coord;
}

export const notedAddress = (coord: object): ArrayAddress | undefined => addresses.get(coord);
