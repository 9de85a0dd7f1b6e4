/** Gives records, and rows that are already stored, the attrs that their paths imply. */
import { checkRecord } from "../encode/parts.js";
import { nullVector, type RowBatch, setValue, valueAt } from "../encode/records/rows.js";
import { pathAttrKey, roleOf } from "../model/keys.js";
import type { StoredRecord } from "../model/record.js";
import { FOLDER_FORMATS } from "../scan/format-lists.js";
import type { PathAttrs } from "../scan/path-attrs.js";

type Source = Pick<StoredRecord, "source_path" | "source_format" | "source_status">;

/** A source with no patches has no attrs. */
export const pathAttrsOf = (pathAttrs: PathAttrs, source: Source) =>
  source.source_status
    ? undefined
    : pathAttrs(source.source_path, FOLDER_FORMATS.includes(source.source_format ?? ""));

/** The batch with new path attrs in the chosen rows, and how many rows that changed. */
export function withPathAttrs(
  batch: RowBatch,
  pathAttrs: PathAttrs,
  isChosen: (source: Source & Pick<StoredRecord, "base_uri">) => boolean = () => true,
): { batch: RowBatch; changedRows: number } {
  const before = [...batch.columns].filter(([key]) => roleOf(key).scope === "path");
  const columns = new Map(batch.columns);
  for (const [key] of before) columns.delete(key);
  let changedRows = 0;
  for (let row = 0; row < batch.rows; row++) {
    const source = sourceAt(batch, row);
    const held = new Map(before.map(([key, vector]) => [roleOf(key).name, valueAt(vector, row)]));
    for (const [name, value] of held) if (value === null) held.delete(name);
    const attrs = isChosen(source)
      ? Object.entries(pathAttrsOf(pathAttrs, source) ?? {})
      : [...held];
    if (attrs.length !== held.size || attrs.some(([name, value]) => held.get(name) !== value)) {
      changedRows++;
    }
    for (const [name, value] of attrs) {
      const key = pathAttrKey(name);
      if (!columns.has(key)) {
        checkRecord({ source_path: source.source_path, path_attrs: { [name]: String(value) } });
        columns.set(key, nullVector("text", batch.rows));
      }
      setValue(columns.get(key)!, row, value!);
    }
  }
  return { batch: changedRows > 0 ? { rows: batch.rows, columns } : batch, changedRows };
}

function sourceAt({ columns }: RowBatch, row: number) {
  const field = (key: string) => valueAt(columns.get(key), row) ?? undefined;
  return {
    base_uri: field("base_uri"),
    source_path: field("source_path"),
    source_format: field("source_format"),
    source_status: field("source_status"),
  } as StoredRecord;
}
