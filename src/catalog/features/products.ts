/** The recipe of each derived product, and how far it is known to be up to date. See spec/products.md. */
import { countOf } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import {
  converted,
  fields,
  flag,
  fromJson,
  int64,
  listOf,
  nullable,
  optional,
  text,
  textThat,
  type ValueOf,
  whole,
} from "../log/json-schema.js";
import { isJson } from "../sets/definition.js";
import type { FeatureWithState } from "./feature.js";

/** A window may lie before 1970. */
const time = converted<string, bigint>(
  textThat((value) => /^-?\d{1,19}$/.test(value)),
  BigInt,
  String,
);

const numberText = converted<string, number>(
  textThat((value) => String(Number(value)) === value),
  Number,
  String,
);

const recipeSchema = fields({
  /** As they are typed at a shell. */
  selectors: listOf(text),
  /** Those that the samples are scaled to. */
  units: nullable(text),
  /** The conditions whose samples are NaN. */
  masking: nullable(listOf(text)),
  everyNs: converted(
    textThat((value) => /^[1-9]\d{0,18}$/.test(value)),
    BigInt,
    String,
  ),
  padNs: int64,
  waitNs: int64,
  fill: nullable(numberText),
  minFraction: numberText,
  by: nullable(listOf(text)),
  tolerance: nullable(numberText),
  maxGapNs: int64,
  /** Its arrays have no coords from a geometry, unless it selects by place. */
  ignoresGeometry: optional(flag),
  /** The function's name, which is only for people. */
  function: text,
  version: nullable(text),
  /** As JSON, with sorted keys. */
  parameters: textThat(isJson),
  /** Of the function's source. */
  codeHash: nullable(text),
  /** How often the user has asked to redo every window because the source changed. */
  edition: whole,
});

const checkedSchema = fields({
  version: whole,
  timeNs: int64,
  /** Outside these spans, no window was due at that version. */
  pending: listOf(fields({ start: time, end: time })),
  /** A digest of the objects that then held its inputs and its own rows. */
  basis: nullable(text),
});

const productSchema = fields({
  name: text,
  recipe: recipeSchema,
  /** Every `out` that it has had, the current one last. A relative one is in the index's archive. */
  folders: listOf(text),
  /** The sets that its windows have been made from. */
  inputs: listOf(text),
  checked: nullable(checkedSchema),
});

export type Recipe = ValueOf<typeof recipeSchema>;
export type Checked = ValueOf<typeof checkedSchema>;
export type Product = ValueOf<typeof productSchema>;

/** A change is the whole new state of one product. */
export const products: FeatureWithState<Product, readonly Product[]> = {
  neededTo: "read",
  change: productSchema,
  state: listOf(productSchema),
  apply: (state = [], change) => [
    ...new Map([...state, change].map((product) => [product.name, product])).values(),
  ],
};

interface HasState {
  featureState?: { products?: readonly Product[] };
}

/** In order of creation. */
export const productsOf = ({ featureState }: HasState) => featureState?.products ?? [];

export const productNamed = (snapshot: HasState, name: string): Product | undefined =>
  productsOf(snapshot).find((product) => product.name === name);

export const OUTCOMES = ["made", "skipped", "failed"] as const;

/** The column `window_record`: what one window was made from, and what came of it. */
export const windowRecordSchema = fields({
  /** A hash of what its line records. Lines that run side by side share it. */
  line: text,
  /** Digests of the recipe and of the window's plan. */
  recipe: text,
  inputs: text,
  /** The version that it was planned from. */
  planned: whole,
  outcome: converted(
    textThat((outcome) => (OUTCOMES as readonly string[]).includes(outcome)),
    (outcome) => outcome as (typeof OUTCOMES)[number],
    (outcome) => outcome,
  ),
  files: whole,
});

export type WindowRecord = ValueOf<typeof windowRecordSchema>;

/** Undefined if the text is not a window's record. */
export function parseWindowRecord(json: string): WindowRecord | undefined {
  const read = isJson(json) ? fromJson(windowRecordSchema, JSON.parse(json)) : undefined;
  return read && "value" in read ? read.value : undefined;
}

/** Products have parts of their own, so that other queries never meet their rows or their columns. */
export const holdsProduct = (part: PartSummary): boolean =>
  countOf(part, "window_id") === part.rows;
