import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { IndexInfo } from "../read/listings/info.js";
import type { SetSummary } from "../read/sets/sets.js";
import { type ColumnTypes, tableOf } from "../tables/table.js";
import type { Index } from "./index.js";
import type { SetOptions, SnapshotOptions } from "./options.js";
import { ResultTable } from "./result-table.js";
import { singleRowTable } from "./single-row.js";

const BRIEF_SET_COLUMNS: ColumnTypes<SetSummary> = {
  name: "str",
  status: "str",
  patches: "int",
  observations: "int",
  analyser: "str",
  inputs: "json",
  created: "time",
  invalidated: "time",
};

const encodingsText = ({ encodings }: IndexInfo): string =>
  Object.entries(encodings)
    .flatMap(([type, versions]) => versions.map((version) => `${type}=${version}`))
    .join(" ");

/** The answers of `Index`'s methods of the same names, as tables. */
export class IndexTables {
  readonly #index: Index;
  readonly #catalog: Catalog;

  /** @internal */
  constructor(index: Index, catalog: Catalog) {
    this.#index = index;
    this.#catalog = catalog;
  }

  sql(query: string, options: SnapshotOptions = {}): ResultTable {
    return new ResultTable(async () => {
      const { openSqlTable } = await import("../sql/query.js");
      return openSqlTable(this.#catalog, query, options);
    });
  }

  info(options?: SnapshotOptions): ResultTable {
    return singleRowTable(async () => {
      const { INFO_COLUMNS } = await import("../read/listings/info.js");
      const row = await this.#index.info(options);
      const lines = async () => {
        const { labelledLines } = await import("../render/labelled-lines.js");
        return labelledLines(INFO_COLUMNS, { ...row, encodings: encodingsText(row) || null });
      };
      return { row, columns: INFO_COLUMNS, lines };
    });
  }

  fields(options?: SnapshotOptions): ResultTable {
    return new ResultTable(async () => {
      const { FIELD_COLUMNS } = await import("../read/listings/fields.js");
      return tableOf(FIELD_COLUMNS, await this.#index.fields(options));
    });
  }

  failures({ asOf, unknown }: { asOf?: AsOf; unknown?: boolean } = {}): ResultTable {
    return new ResultTable(async () => {
      const { FAILURE_COLUMNS } = await import("../read/listings/failures.js");
      // Pinned first, so that a bad `asOf` fails before a header is written.
      const { version } = await this.#catalog.snapshot(asOf);
      return tableOf(FAILURE_COLUMNS, this.#index.failures({ asOf: version, unknown }));
    });
  }

  log(options?: { asOf?: AsOf; limit?: number }): ResultTable {
    return new ResultTable(async () => {
      const { LOG_COLUMNS } = await import("../read/listings/commits.js");
      return tableOf(LOG_COLUMNS, this.#index.log(options));
    });
  }

  sets(options?: SetOptions): ResultTable {
    return new ResultTable(async ({ brief }) => {
      const { SET_COLUMNS } = await import("../read/sets/sets.js");
      return tableOf(brief ? BRIEF_SET_COLUMNS : SET_COLUMNS, await this.#index.sets(options));
    });
  }

  describeSet(name: string, options?: SetOptions & { depth?: number }): ResultTable {
    return singleRowTable(async () => {
      const { SET_COLUMNS } = await import("../read/sets/sets.js");
      const set = await this.#index.describeSet(name, options);
      const names = (sets: SetSummary[]) => sets.map((other) => other.name);
      return {
        row: { ...set, ancestors: names(set.ancestors), descendants: names(set.descendants) },
        columns: {
          ...SET_COLUMNS,
          sources: "json",
          corrections: "json",
          ancestors: "json",
          descendants: "json",
        },
        lines: async () => (await import("../render/set-text.js")).setText(set),
      };
    });
  }

  corrections(options?: { asOf?: AsOf | undefined }): ResultTable {
    return new ResultTable(async ({ brief }) => {
      const { CORRECTION_COLUMNS } = await import("../read/listings/corrections.js");
      const { id, status, reason, selectors, changes, patches, time } = CORRECTION_COLUMNS;
      const columns = { id, status, reason, selectors, changes, patches, time };
      return tableOf(brief ? columns : CORRECTION_COLUMNS, await this.#index.corrections(options));
    });
  }

  tags(): ResultTable {
    return new ResultTable(async () =>
      tableOf({ name: "str", version: "int", time: "time" }, await this.#index.tags()),
    );
  }
}
