import type { Attr, Coord, PatchRecord } from "../model/record.js";
import { formatDuration, formatTime } from "../model/time.js";

function spell(value: unknown, kind: string, units?: string): string {
  if (typeof value === "bigint" && kind !== "int") {
    return kind === "time" ? formatTime(value) : formatDuration(value);
  }
  return units && typeof value === "number" ? `${value} ${units}` : String(value);
}

const attrText = (attr: Attr): string =>
  typeof attr === "object"
    ? spell(attr.value, attr.kind, "units" in attr ? attr.units : undefined)
    : JSON.stringify(attr);

const coordTexts = (name: string, coord: Coord): [string, string][] =>
  (["min", "max", "step"] as const).flatMap((field): [string, string][] => {
    const kind = field === "step" ? "duration" : coord.kind;
    return coord[field] == null
      ? []
      : [[`${name}_${field}`, spell(coord[field], kind, coord.units)]];
  });

const textsOf = ({ attrs, coords }: PatchRecord) =>
  new Map([
    ...Object.entries(attrs).map(([name, attr]): [string, string] => [name, attrText(attr)]),
    ...Object.entries(coords).flatMap(([name, coord]) => coordTexts(name, coord)),
  ]);

/** Lines that name a patch, and then each value that differs. Null is a patch that is withdrawn. */
export function describeChange({
  before,
  after,
}: Record<"before" | "after", PatchRecord | null>): string[] {
  const { source_path, source_patch_id } = (before ?? after)!;
  const name = source_patch_id === "0" ? source_path : `${source_path}, patch ${source_patch_id}`;
  if (!before || !after) return [`${name}: ${after ? "no longer withdrawn" : "withdrawn"}`];
  const [was, is] = [textsOf(before), textsOf(after)];
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter(
    (key) => was.get(key) !== is.get(key),
  );
  return [
    name,
    ...changed.map((key) => `  ${key}: ${was.get(key) ?? "none"} -> ${is.get(key) ?? "none"}`),
  ];
}
