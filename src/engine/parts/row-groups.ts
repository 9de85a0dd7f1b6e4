import type { ChunkPlace } from "../../encode/chunks/parquet-chunks.js";
import { type SchemaColumn, schemaOf } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import { valueToText } from "../../model/types.js";

/** A statistic of a chunk, in the form of a bound in the log. */
function toBound(statistic: Uint8Array | undefined, { type }: SchemaColumn): string | null {
  if (!statistic || type.type === "timestamp" || type.layout === "bool") return null;
  const bytes = Buffer.from(statistic);
  if (type.layout === "text") return bytes.toString();
  if (bytes.length !== 8) return null;
  return valueToText(type.codec ? type.codec.decode(bytes)[0]! : bytes.readDoubleLE(), type);
}

/** A row group as if it were a part, so that the same rules prune it. */
export function rowGroupSummary(part: PartSummary, chunks: readonly ChunkPlace[]): PartSummary {
  const byName = new Map(chunks.map((chunk) => [chunk.column, chunk]));
  const schema = schemaOf(part);
  const boundOf = (column: SchemaColumn, end: "min" | "max"): string | null => {
    const { name, overflow, sql } = column.stored;
    return overflow || sql ? null : toBound(byName.get(name)?.[end], column);
  };
  const bounds = (end: "min" | "max") => [...schema.values()].map((column) => boundOf(column, end));
  const [min, max] = [bounds("min"), bounds("max")];
  const at = schema.get("source_path")!.position;
  const [first, last] = [min[at], max[at]];
  return { ...part, min, max, paths: first && last ? [[first, last]] : part.paths };
}
