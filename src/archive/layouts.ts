/** The layouts that an index remembers for an archive. See "Layouts" in spec/log.md. */
import { createHash } from "node:crypto";
import { archiveKey } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allOf, type Predicate } from "../engine/predicate.js";
import { sqlText } from "../engine/sql.js";
import { loadLayout } from "../formats/layouts/load.js";
import { coverageOf, covers } from "../formats/layouts/patterns.js";
import type { Layout } from "../formats/layouts/schema.js";
import type { Destination } from "./destination.js";

const MARK_PREFIX = "layout:";

/** Whether a row's `scanner` names a layout, and not a user's own scanner. */
export const isLayoutMark = (scanner: string): boolean => scanner.startsWith(MARK_PREFIX);

export interface SavedLayout {
  layout: Layout;
  /** What its rows have as their `scanner`. It changes whenever the layout does. */
  mark: string;
}

export interface ArchiveLayouts {
  /** Of those that cover the source, the latest of the deepest folder. */
  of(path: string): SavedLayout | undefined;
  /** SQL that gives the mark of the layout which covers a path, or empty text if none does. */
  markSql(path: string): string;
  /** The rows that were scanned with another layout than they would be now. */
  outdated: Predicate;
}

export function layoutsIn(snapshot: Snapshot, baseUri: string | undefined): ArchiveLayouts {
  const saved = snapshot.featureState?.layouts;
  const bestFirst = (saved ?? [])
    .filter(({ archive }) => archive === archiveKey(baseUri))
    .sort((a, b) => b.under.length - a.under.length)
    .flatMap(({ under, layouts }) =>
      layouts.toReversed().map((json) => {
        const layout = loadLayout(JSON.parse(json) as Layout);
        const digest = createHash("sha256").update(json).digest("hex").slice(0, 12);
        const mark = `${MARK_PREFIX}${layout.name}:${digest}`;
        return { layout, mark, prefix: under && `${under}/`, takes: covers(layout) };
      }),
    );
  function markSql(path: string): string {
    const cases = bestFirst.map(
      ({ layout, mark, prefix }) =>
        `WHEN starts_with(${path} || '/', ${sqlText(prefix)})
          AND regexp_matches(${path}, ${sqlText(coverageOf(layout.paths))}, 'is') THEN ${sqlText(mark)}`,
    );
    return cases.length > 0 ? `CASE ${cases.join(" ")} ELSE '' END` : "''";
  }
  const ownMark = (scanner: string) =>
    `CASE WHEN starts_with(${scanner}, ${sqlText(MARK_PREFIX)}) THEN ${scanner} ELSE '' END`;
  return {
    of: (path) =>
      bestFirst.find(({ prefix, takes }) => `${path}/`.startsWith(prefix) && takes(path)),
    markSql,
    outdated: allOf([
      saved !== undefined,
      {
        op: "sql",
        reads: ["scanner", "source_path"],
        sql: (column) => `${ownMark(column("scanner"))} <> ${markSql(column("source_path"))}`,
      },
    ]),
  };
}

/**
 * Remembers these for the job's folder, each in place of any of its name. With `forget`, they replace
 * all of the folder's. The next pass rescans what that changes.
 */
export async function saveLayouts(
  { catalog, baseUri, under = "", operation }: Destination,
  given: readonly Layout[],
  forget: boolean,
): Promise<void> {
  const archive = archiveKey(baseUri);
  await catalog.commit((snapshot) => {
    const saved =
      snapshot.featureState?.layouts?.find(
        (each) => each.archive === archive && each.under === under,
      )?.layouts ?? [];
    const kept = forget ? [] : saved.map((json) => JSON.parse(json) as Layout);
    const byName = new Map(
      [...kept, ...given].map((layout) => [layout.name, JSON.stringify(layout)]),
    );
    const layouts = [...byName.values()];
    // Jobs that start together may all bring the same layouts.
    if (String(layouts) === String(saved)) return undefined;
    return { operation, featureChanges: { layouts: [{ archive, under, layouts }] } };
  }, catalog.lastSeen);
}
