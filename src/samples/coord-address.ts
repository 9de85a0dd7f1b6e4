/** A coord that has an address is read as an array of its own. See "Coords" in spec/addresses.md. */
import { ticksToNs } from "../model/array-address.js";
import type { PatchRecord } from "../model/record.js";
import type { Samples } from "../model/samples/samples.js";
import type { CoordArray } from "./jobs.js";
import { addressOf } from "./stored-patch.js";

/** The record of that array, and how its samples become the coord's values. */
export function coordAsArray(record: PatchRecord, name: string) {
  const addresses = addressOf(record)?.coords;
  if (!addresses || !Object.hasOwn(addresses, name)) return undefined;
  const { tick, ...array_address } = addresses[name]!;
  const dims = record.coords[name]!.dims ?? [name];
  const shape = dims.map((dim) => record.shape![record.dims!.indexOf(dim)]!);
  const isTime = record.coords[name]!.kind !== "numeric";
  if (!shape.every(Number.isInteger) || isTime !== (tick !== undefined)) return undefined;
  const valuesOf = ({ data, dtype }: Samples): CoordArray =>
    tick === undefined
      ? Float64Array.from(data as Float64Array, Number)
      : BigInt64Array.from(data as ArrayLike<number>, (value) =>
          ticksToNs(value, tick, dtype.startsWith("float")),
        );
  return { record: { ...record, dims, shape, array_address }, valuesOf };
}
