import type { Position } from "../../model/interval.js";
import { type Axis, extentKeys } from "../../sessions/streams/axis.js";
import type { Patch } from "../patch.js";
import type { Extent } from "../samples.js";

/** The keys that `extentReader` reads. */
export const keysOfExtent = (axis: Axis): string[] => [...extentKeys(axis), "dims", "shape"];

const listIn = (patch: Patch, key: string) => JSON.parse(String(patch.value(key)));

/** Reads a patch's extent from its columns, which is quicker than making its record. */
export function extentReader(axis: Axis): (patch: Patch) => Extent {
  const [min, max, step, count] = extentKeys(axis) as [string, string, string, string];
  return (patch) => {
    const length =
      patch.value(count) ?? listIn(patch, "shape")?.[listIn(patch, "dims")?.indexOf(axis.name)];
    const first = patch.value(min) as Position;
    return {
      first,
      last: (patch.value(max) as Position | null) ?? first,
      step: (patch.value(step) as Position | null) || null,
      count: length === undefined ? null : Number(length),
    };
  };
}

/** The step that sessions go by, as `extentSql` gives it. */
export function sessionStep({ first, last, step, count }: Extent): Position {
  if (step) return step < 0 ? -step : step;
  const steps = count !== null && count > 1 ? count - 1 : undefined;
  if (typeof first === "number") return steps ? ((last as number) - first) / steps : 0;
  return steps ? ((last as bigint) - first) / BigInt(steps) : 0n;
}
