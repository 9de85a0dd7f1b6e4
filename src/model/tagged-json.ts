/** JSON, with tags for the numbers that it lacks. Python's `_wire.py` reads it. */

export const TAG = "\0";

function tagged(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return { [TAG]: ["bigint", String(value)] };
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  return { [TAG]: ["number", String(value)] };
}

export const taggedJson = (value: unknown): string => JSON.stringify(value, tagged);
