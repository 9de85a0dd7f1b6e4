import type { ChunkOptions, WindowChunkOptions } from "../plans/options.js";
import type { ChangesOptions } from "../products/changes.js";
import type { Explanation } from "../read/explain.js";
import type { ConditionNode } from "../read/listings/conditions.js";
import { resolveMatches } from "../read/pin-query.js";
import type { Query } from "../read/query.js";
import type { Stat } from "../read/stats/aggregate.js";
import type { StatsOptions } from "../read/stats/stats.js";
import type { CoverageOptions } from "../sessions/coverage/coverage.js";
import type { GapOptions } from "../sessions/gaps.js";
import type { SessionOptions } from "../sessions/sessions.js";
import type { StatusOptions } from "../sessions/status.js";
import { type Table, tableOf } from "../tables/table.js";
import { jsonArray, jsonLines } from "../tables/write/json.js";
import type { ColumnOptions, WindowOptions } from "./options.js";
import { explain } from "./questions/patches.js";
import type { Columns } from "./questions/question.js";
import { chunk, coverage, gaps, overlaps, sessions, status } from "./questions/sessions.js";
import { conditions } from "./questions/sets.js";
import { ResultTable } from "./result-table.js";
import { singleRowTable } from "./tables/single-row.js";
import type { StreamRow } from "./tables/stream-table.js";

/** The methods of a selection whose answers are laid out here. */
interface Answers {
  stats(options?: StatsOptions): Promise<Stat[]>;
  sessions(options?: SessionOptions): Promise<StreamRow[]>;
  gaps(options?: GapOptions): Promise<StreamRow[]>;
  overlaps(options?: GapOptions): Promise<StreamRow[]>;
  coverage(options?: CoverageOptions): Promise<StreamRow[]>;
  status(options?: StatusOptions): Promise<StreamRow[]>;
  conditions(): Promise<ConditionNode[]>;
  explain(options?: ColumnOptions & WindowOptions): Promise<Explanation>;
}

function streamRowsTable(
  { result }: { result: { own: Columns } },
  read: () => Promise<StreamRow[]>,
): ResultTable {
  return new ResultTable(async ({ brief }) => {
    const { streamTable } = await import("./tables/stream-table.js");
    return streamTable(result.own, await read(), { brief });
  });
}

/** Shares are indented like their conditions, so that only siblings line up. */
function conditionTree(nodes: readonly ConditionNode[]): Table {
  const rows = nodes.map(({ condition, count, share }) => {
    const indent = "  ".repeat(condition.split(".").length - 1);
    return { condition: indent + condition, count, share: `${indent}${(share * 100).toFixed(1)}%` };
  });
  return tableOf({ condition: "str", count: "int", share: "str" }, rows);
}

/** The answers of `Selection`'s methods of the same names, as tables. */
export class SelectionTables {
  readonly #selection: Answers;
  readonly #query: Query;

  /** @internal */
  constructor(selection: Answers, query: Query) {
    this.#selection = selection;
    this.#query = query;
  }

  geometry(): ResultTable {
    return new ResultTable(async () => {
      const { cablesOf } = await import("../read/places/listings.js");
      const { geometryTable } = await import("../geometry/output.js");
      return geometryTable(await cablesOf(this.#query));
    });
  }

  /** In time order. Unless `columns` are named, the JSON formats hold whole patch records. */
  patches(options: ColumnOptions & WindowOptions = {}): ResultTable {
    const { columns } = options;
    const open = async ({ brief }: { brief: boolean }): Promise<Table> => {
      const { briefColumns, patchTable, windowTable } = await import("../read/patch-table.js");
      const resolved = await resolveMatches(this.#query);
      const wanted = columns ?? (brief ? briefColumns(resolved) : undefined);
      return options.windows
        ? windowTable(resolved, options, wanted)
        : patchTable(resolved, wanted);
    };
    if (columns) return new ResultTable(open);
    const records = async (): Promise<AsyncIterable<string[]>> => {
      const resolved = await resolveMatches(this.#query);
      if (options.windows)
        return (await import("../read/windows.js")).windowJson(resolved, options);
      return (await import("../read/select.js")).selectJson(resolved);
    };
    return new ResultTable(open, {
      json: async () => jsonArray(await records()),
      jsonl: async () => jsonLines(await records()),
    });
  }

  changes(options: ChangesOptions & ColumnOptions): ResultTable {
    return new ResultTable(async ({ brief }) => {
      const { changesTable } = await import("../products/changes.js");
      return changesTable(this.#query, { ...options, brief });
    });
  }

  stats(options: StatsOptions = {}): ResultTable {
    return new ResultTable(async () => {
      const { statsTable } = await import("../read/stats/table.js");
      return statsTable(await this.#selection.stats(options), options);
    });
  }

  sessions(options?: SessionOptions): ResultTable {
    return streamRowsTable(sessions, () => this.#selection.sessions(options));
  }

  gaps(options?: GapOptions): ResultTable {
    return streamRowsTable(gaps, () => this.#selection.gaps(options));
  }

  overlaps(options?: GapOptions): ResultTable {
    return streamRowsTable(overlaps, () => this.#selection.overlaps(options));
  }

  coverage(options?: CoverageOptions): ResultTable {
    return streamRowsTable(coverage, () => this.#selection.coverage(options));
  }

  status(options?: StatusOptions): ResultTable {
    return streamRowsTable(status, () => this.#selection.status(options));
  }

  chunk(options: ChunkOptions & Partial<WindowChunkOptions> = {}): ResultTable {
    return new ResultTable(async ({ brief }) => {
      const { listChunks } = await import("../plans/chunk.js");
      const { WINDOW_CHUNK_COLUMNS, streamTable } = await import("./tables/stream-table.js");
      const { streams, chunks } = await listChunks(this.#query, options);
      const columns = options.windows ? WINDOW_CHUNK_COLUMNS : chunk.result.own;
      return streamTable(columns, chunks, { streams, brief });
    });
  }

  conditions(): ResultTable {
    return new ResultTable(async ({ brief }) => {
      const nodes = await this.#selection.conditions();
      return brief ? conditionTree(nodes) : tableOf(conditions.result.columns, nodes);
    });
  }

  explain(options?: ColumnOptions & WindowOptions): ResultTable {
    return singleRowTable(async () => {
      return { row: await this.#selection.explain(options), columns: explain.result.columns };
    });
  }
}
