import type { AsOf } from "../../catalog/as-of.js";
import type { Catalog } from "../../catalog/catalog.js";
import type { ProductOptions } from "../../products/listings.js";
import type { IndexInfo } from "../../read/listings/info.js";
import type { SetDetail, SetInfo } from "../../read/sets/sets.js";
import { tableOf } from "../../tables/table.js";
import type { SetOptions, SnapshotOptions } from "../options.js";
import { corrections } from "../questions/corrections.js";
import { failures, fields, info, log } from "../questions/describe.js";
import { geometries } from "../questions/geometry.js";
import { PRODUCT_COLUMNS, WINDOW_COLUMNS } from "../questions/products.js";
import type { Columns } from "../questions/question.js";
import { describeSet, sets } from "../questions/sets.js";
import { tags } from "../questions/tags.js";
import { ResultTable } from "../result-table.js";
import { singleRowTable } from "./single-row.js";

/** The methods of an index whose answers are laid out here. */
interface Answers {
  info(options?: SnapshotOptions): Promise<IndexInfo>;
  fields(options?: SnapshotOptions): Promise<object[]>;
  failures(options: { asOf?: AsOf; unknown?: boolean }): AsyncIterable<object>;
  log(options?: { asOf?: AsOf; limit?: number }): AsyncIterable<object>;
  sets(options?: SetOptions): Promise<object[]>;
  describeSet(name: string, options?: SetOptions & { depth?: number }): Promise<SetDetail>;
  corrections(options?: { asOf?: AsOf | undefined }): Promise<object[]>;
  geometries(options?: { asOf?: AsOf | undefined }): Promise<object[]>;
  products(name?: string, options?: ProductOptions): Promise<object[]>;
  tags(): Promise<object[]>;
}

/** The columns that fit a terminal. */
const BRIEF_SET = [
  "name",
  "status",
  "patches",
  "observations",
  "analyser",
  "inputs",
  "created",
  "invalidated",
];
const BRIEF_CORRECTION = ["id", "status", "reason", "selectors", "changes", "patches", "time"];
const BRIEF_GEOMETRY = ["id", "status", "reason", "selectors", "rows", "columns", "time"];

function declaredTable(
  { result: { columns } }: { result: { columns: Columns } },
  read: () => Promise<Iterable<object> | AsyncIterable<object>>,
  briefNames = Object.keys(columns),
): ResultTable {
  const briefColumns = Object.fromEntries(briefNames.map((name) => [name, columns[name]]));
  return new ResultTable(async ({ brief }) =>
    tableOf(brief ? briefColumns : columns, await read()),
  );
}

const encodingsText = ({ encodings }: IndexInfo): string =>
  Object.entries(encodings)
    .flatMap(([type, versions]) => versions.map((version) => `${type}=${version}`))
    .join(" ");

/** The answers of `Index`'s methods of the same names, as tables. */
export class IndexTables {
  readonly #index: Answers;
  readonly #catalog: Catalog;

  /** @internal */
  constructor(index: Answers, catalog: Catalog) {
    this.#index = index;
    this.#catalog = catalog;
  }

  sql(query: string, options: SnapshotOptions = {}): ResultTable {
    return new ResultTable(async () => {
      const { openSqlTable } = await import("../../sql/query.js");
      return openSqlTable(this.#catalog, query, options);
    });
  }

  info(options?: SnapshotOptions): ResultTable {
    return singleRowTable(async () => {
      const row = await this.#index.info(options);
      const lines = async () => {
        const { labelledLines } = await import("../../render/labelled-lines.js");
        return labelledLines(info.result.columns, {
          ...row,
          encodings: encodingsText(row) || null,
        });
      };
      return { row, columns: info.result.columns, lines };
    });
  }

  fields(options?: SnapshotOptions): ResultTable {
    return declaredTable(fields, () => this.#index.fields(options));
  }

  failures({ asOf, unknown }: { asOf?: AsOf; unknown?: boolean } = {}): ResultTable {
    return declaredTable(failures, async () => {
      // Pinned first, so that a bad `asOf` fails before a header is written.
      const { version } = await this.#catalog.snapshot(asOf);
      return this.#index.failures({ asOf: version, unknown });
    });
  }

  log(options?: { asOf?: AsOf; limit?: number }): ResultTable {
    return declaredTable(log, async () => this.#index.log(options));
  }

  sets(options?: SetOptions): ResultTable {
    return declaredTable(sets, () => this.#index.sets(options), BRIEF_SET);
  }

  describeSet(name: string, options?: SetOptions & { depth?: number }): ResultTable {
    return singleRowTable(async () => {
      const set = await this.#index.describeSet(name, options);
      const names = (sets: SetInfo[]) => sets.map((other) => other.name);
      return {
        row: { ...set, ancestors: names(set.ancestors), descendants: names(set.descendants) },
        columns: describeSet.result.columns,
        lines: async () => (await import("../../render/set-text.js")).setText(set),
      };
    });
  }

  corrections(options?: { asOf?: AsOf | undefined }): ResultTable {
    return declaredTable(corrections, () => this.#index.corrections(options), BRIEF_CORRECTION);
  }

  geometries(options?: { asOf?: AsOf | undefined }): ResultTable {
    return declaredTable(geometries, () => this.#index.geometries(options), BRIEF_GEOMETRY);
  }

  products(name?: string, options?: ProductOptions): ResultTable {
    const columns = name === undefined ? PRODUCT_COLUMNS : WINDOW_COLUMNS;
    return declaredTable({ result: { columns } }, () => this.#index.products(name, options));
  }

  tags(): ResultTable {
    return declaredTable(tags, () => this.#index.tags());
  }
}
