/** Derived products, and the feed of changes. */
import type { ChangesOptions } from "../../products/changes.js";
import type { ProductOptions, ProductSummary, ProductWindow } from "../../products/listings.js";
import type { WindowSource } from "../../products/made-from.js";
import type { ColumnOptions } from "../options.js";
import { SNAPSHOT } from "./common.js";
import { names, text, when } from "./options.js";
import { type OptionsOf, type Question, rows } from "./question.js";

export const changes = {
  on: "selection",
  name: "changes",
  help: "List the matching patches that were added, removed or changed since an earlier snapshot",
  details: "A removed patch has the values that it had. Upkeep changes nothing.",
  options: {
    since: when("<when>", "the version, time or tag to compare with", {
      required: true,
      positional: true,
    }),
    columns: names("<names>", "only these columns, such as source_path and time"),
  } satisfies OptionsOf<ChangesOptions & ColumnOptions>,
  result: rows(undefined, { change: "str" }, "Then the columns of the patches."),
  route: true,
  command: {
    heading: "Ask",
    examples: [
      "changes archive --since 412",
      "changes archive station=ARM1 --since 2024-01-31T12:00 --format jsonl",
    ],
  },
} as const satisfies Question;

export const PRODUCT_COLUMNS = {
  name: "str",
  current: "int",
  outdated: "int",
  missing: "int",
  failed: "int",
  waiting: "int",
  every: "duration",
  selectors: "json",
  function: "str",
  version: "str",
  parameters: "json",
  out: "str",
} as const satisfies Record<keyof ProductSummary, string>;

export const WINDOW_COLUMNS = {
  network: "str",
  station: "str",
  channel: "str",
  tag: "str",
  data_type: "str",
  start: "time",
  end: "time",
  status: "str",
  reason: "str",
} as const satisfies Record<keyof ProductWindow, string>;

export const products = {
  on: "index",
  name: "products",
  help: "Count each derived product's windows by status, or list the windows of one",
  arguments: {
    name: text("[name]", "list this product's windows, each with its status and the reason"),
  },
  options: { asOf: SNAPSHOT.asOf } satisfies OptionsOf<ProductOptions>,
  result: rows<ProductSummary>(
    "ProductSummary",
    PRODUCT_COLUMNS,
    "With a name: `network`, `station`, `channel`, `tag`, `data_type`, `start`, `end`, `status` and `reason`.",
  ),
  route: true,
  command: { heading: "Provenance", examples: ["products archive", "products archive xcorr"] },
} as const satisfies Question;

export const madeFrom = {
  on: "selection",
  name: "madeFrom",
  help: "List the sources that the matching patches of a derived product were made from",
  result: rows<WindowSource>("WindowSource", {
    product: "str",
    station: "str",
    start: "time",
    end: "time",
    base_uri: "str",
    source_path: "str",
    fingerprint: "str",
    version: "int",
  }),
  route: true,
  command: {
    name: "made-from",
    heading: "Provenance",
    examples: ["made-from archive set=xcorr station=ARM1 time=2024-01-01T03:00"],
  },
} as const satisfies Question;
