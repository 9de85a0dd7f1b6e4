/** The routes that give rows. Each is the command of the same name. */

import { fixedColumns } from "../../api/columns.js";
import { tableFromRows } from "../../api/result-table.js";
import type { ColumnType } from "../../api/types.js";
import { aggregateRows } from "./aggregate-rows.js";
import type { Rows } from "./listing.js";
import { logRows } from "./log-rows.js";
import {
  type ParamName,
  PINNING,
  READING,
  SELECTING,
  SESSION_RULES,
  sessionRules,
} from "./parameters.js";
import { patchRows } from "./patch-rows.js";
import { STATUS_PARAMS, statusRows } from "./status.js";

export interface Listing {
  name: string;
  summary: string;
  takes: ParamName[];
  /** Those that every answer has. */
  columns: Partial<Record<string, ColumnType>>;
  rows: Rows;
}

const TAG_COLUMNS = { name: "str", version: "int" } as const;

export async function listings(): Promise<Listing[]> {
  const fixed = await fixedColumns();
  return [
    {
      name: "fields",
      summary: "The names that selectors can use, with their kinds, units and ranges",
      takes: READING,
      columns: fixed.fields,
      rows: aggregateRows(({ service, snapshotOptions }) =>
        service.index.tables.fields(snapshotOptions),
      ),
    },
    {
      name: "patches",
      summary: "The matching patches, in time order",
      takes: [...SELECTING, "columns"],
      columns: {},
      rows: patchRows,
    },
    {
      name: "sessions",
      summary: "Each stream's runs of patches with no gap",
      takes: [...SELECTING, ...SESSION_RULES, "clip"],
      columns: fixed.sessions,
      rows: aggregateRows(({ selection, params }) =>
        selection.tables.sessions({ ...sessionRules(params), clip: params.clip }),
      ),
    },
    {
      name: "gaps",
      summary: "Each line's outages, and what changed across them",
      takes: [...SELECTING, ...SESSION_RULES, "clip", "min"],
      columns: fixed.gaps,
      rows: aggregateRows(({ selection, params }) =>
        selection.tables.gaps({ ...sessionRules(params), clip: params.clip, min: params.min }),
      ),
    },
    {
      name: "coverage",
      summary: "The fraction of time that each line recorded",
      takes: [...SELECTING, ...SESSION_RULES, "per", "bins"],
      columns: fixed.coverage,
      rows: aggregateRows(({ selection, params }) =>
        selection.tables.coverage({ ...sessionRules(params), per: params.per, bins: params.bins }),
      ),
    },
    {
      name: "status",
      summary: "Each line's last sample, and its age",
      takes: [...STATUS_PARAMS, "brief"],
      columns: fixed.status,
      rows: statusRows,
    },
    {
      name: "stats",
      summary: "Counts and sums of the matching patches, by group",
      takes: [...SELECTING, "of", "by", "bucket", "histogram", "across_sets"],
      columns: { count: "int" },
      rows: aggregateRows(({ selection, params: { of, by, bucket, histogram, across_sets } }) =>
        selection.tables.stats({ of, by, bucket, histogram, acrossSets: across_sets }),
      ),
    },
    {
      name: "failures",
      summary: "The files that could not be scanned, each with its reason",
      takes: [...PINNING, "unknown"],
      columns: fixed.failures,
      rows: aggregateRows(({ service, snapshot, params }) =>
        service.index.tables.failures({ asOf: snapshot.version, unknown: params.unknown }),
      ),
    },
    {
      name: "sets",
      summary: "Every set, with its status and lineage, in order of creation",
      takes: PINNING,
      columns: fixed.sets,
      rows: aggregateRows(({ service, snapshot }) =>
        service.index.tables.sets({ asOf: snapshot.version }),
      ),
    },
    {
      name: "corrections",
      summary: "The corrections, in the order in which they apply",
      takes: PINNING,
      columns: fixed.corrections,
      rows: aggregateRows(({ service, snapshot }) =>
        service.index.tables.corrections({ asOf: snapshot.version }),
      ),
    },
    {
      name: "tags",
      summary: "The named snapshots",
      takes: PINNING,
      columns: TAG_COLUMNS,
      rows: aggregateRows(({ snapshot }) => tableFromRows(TAG_COLUMNS, snapshot.tags)),
    },
    {
      name: "log",
      summary: "The commits, newest first",
      takes: PINNING,
      columns: fixed.log,
      rows: logRows,
    },
  ];
}
