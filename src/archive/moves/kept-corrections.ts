/** Which corrections a patch keeps when its file is moved. See "Moved files" in spec/corrections.md. */
import { correctionsInForce, type Rule } from "../../catalog/features/corrections.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { StoredRecord } from "../../model/record.js";
import { parseSelector } from "../../read/selectors/parse.js";

/** These say where a file belongs, so a file that is moved elsewhere does not take them along. */
const NAMES = ["network", "station", "channel", "tag"];

const onlyNames = ({ attrs, drop, scale, shift }: Rule): boolean =>
  scale.length + shift.length === 0 &&
  [...attrs.map(({ name }) => name), ...drop].every((name) => NAMES.includes(name));

type Corrected = Pick<StoredRecord, "correction_ids" | "kept_corrections" | "path_attrs">;

/** Makes a function that gives a patch's `kept_corrections` for its new path, from its old row. */
export function keptAfterMove(snapshot: Snapshot): (row: Corrected) => number[] | undefined {
  const rules = new Map(
    correctionsInForce(snapshot).map(({ id, rule }) => {
      const selected = rule.selectors.map((selector) => parseSelector(selector).name);
      return [id, { rule, selected }];
    }),
  );
  return ({ correction_ids = [], kept_corrections = [], path_attrs = {} }) => {
    const changesOnMove = (name: string) =>
      name === "source_path" || name === "mtime_ns" || Object.hasOwn(path_attrs, name);
    const ids = [...new Set([...kept_corrections, ...correction_ids])].filter((id) => {
      if (!rules.has(id)) return false;
      const { rule, selected } = rules.get(id)!;
      if (rule.withdraw || kept_corrections.includes(id)) return true;
      return !onlyNames(rule) && selected.some(changesOnMove);
    });
    return ids.length > 0 ? ids.sort((a, b) => a - b) : undefined;
  };
}

/** What each of a source's patches kept, by its id. */
export type KeptByPatch = ReadonlyMap<string | undefined, readonly number[] | undefined>;

/** A record that is no patch from before, such as that of a failure, keeps what all of those did. */
export function passOn(kept: KeptByPatch, records: readonly StoredRecord[]): void {
  const [first = [], ...others] = kept.values();
  const shared = first.filter((id) => others.every((ids) => ids?.includes(id)));
  for (const record of records) {
    const ids = kept.has(record.source_patch_id) ? kept.get(record.source_patch_id) : shared;
    if (ids?.length) record.kept_corrections = [...ids];
  }
}
