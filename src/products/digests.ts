/** Digests of what a window was made from. The window is outdated when either has changed. */
import { createHash } from "node:crypto";
import type { Recipe } from "../catalog/features/products.js";
import { type RowBatch, soleValue, type Vector, valueAt } from "../encode/records/rows.js";
import type { PatchRecord } from "../model/record.js";
import { compareText } from "../model/text-order.js";
import { maskOf } from "../plans/masks/boxes.js";
import type { KeyFilter, Patch } from "../plans/patch.js";
import type { Piece } from "../plans/piece.js";
import type { Ranges } from "../plans/ranges.js";

/** JSON that is the same for equal values, whatever the order of their keys. */
export const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_, item) => {
    if (typeof item === "bigint") return String(item);
    if (typeof item === "number" && !Number.isFinite(item)) return String(item);
    if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).sort(([a], [b]) => compareText(a, b)));
  });

const DIGEST_LETTERS = 16;

export const digestOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, DIGEST_LETTERS);

/** It leaves out what has no bearing on the results. A change of the code counts through `edition`. */
export function recipeDigest(recipe: Recipe): string {
  const { waitNs, function: name, codeHash, selectors, ...rest } = recipe;
  return digestOf(canonicalJson({ ...rest, selectors: selectors.toSorted(compareText) }));
}

/** Neighbouring patches mostly agree in these, so they share one record, which is spelt only once. */
const GRID_KEYS: KeyFilter = (key) =>
  key === "dims" || (key.startsWith("coord:") && !key.startsWith("coord:time:"));

const spelt = new WeakMap<PatchRecord, string>();

function gridDigest(patch: Patch): string {
  const record = patch.partialRecord(GRID_KEYS);
  if (!spelt.has(record)) spelt.set(record, digestOf(canonicalJson(record)));
  return spelt.get(record)!;
}

/** Any of these may differ from patch to patch, so they are read from their columns. */
const OWN_KEYS = /^(attr:|path:|coord:time:time:(min|max|step|count)$|factor$|source_patch_id$)/;

type Columns = Map<string, Vector[]>;

/** By name. An attr from the path comes before the file's own. */
function ownColumns({ columns }: RowBatch): Columns {
  const found: Columns = new Map();
  for (const [key, vector] of columns) {
    if (!OWN_KEYS.test(key)) continue;
    const name = key.replace(/^path:/, "attr:");
    const others = found.get(name) ?? [];
    found.set(name, name === key ? [...others, vector] : [vector, ...others]);
  }
  return found;
}

const layouts = new WeakMap<RowBatch, { columns: Columns; varying: string[] }>();

function layoutOf(batch: RowBatch) {
  if (!layouts.has(batch)) {
    const columns = ownColumns(batch);
    const varies = (name: string) => columns.get(name)!.some((one) => soleValue(one) === undefined);
    layouts.set(batch, { columns, varying: [...columns.keys()].filter(varies).sort(compareText) });
  }
  return layouts.get(batch)!;
}

const valueIn = (vectors: Vector[] | undefined, row: number) =>
  valueAt(vectors?.[0], row) ?? valueAt(vectors?.[1], row);

/**
 * The values in which a patch differs from the one before it, which are few. The text is the same
 * however the patches fall into batches.
 */
function differences(patch: Patch, before: Patch | undefined): string {
  const { columns, varying } = layoutOf(patch.batch);
  const earlier = before && layoutOf(before.batch).columns;
  const names =
    earlier === columns
      ? varying
      : [...new Set([...columns.keys(), ...(earlier?.keys() ?? [])])].sort(compareText);
  let text = "";
  for (const name of names) {
    const value = valueIn(columns.get(name), patch.row);
    if (Object.is(value, valueIn(earlier?.get(name), before?.row ?? 0))) continue;
    text += `${name}=${typeof value === "string" ? JSON.stringify(value) : value} `;
  }
  return text;
}

function spellRanges(ranges: Ranges): string {
  const dims = Object.keys(ranges).sort(compareText);
  return dims.map((dim) => `${dim} ${ranges[dim]!.map(({ from, to }) => `${from}-${to}`)}`).join();
}

/** The columns that tell a patch's content, from the surest that it has. */
function contentKeys(patch: Patch, usesFingerprints: boolean): string[] {
  // A product's file gets a new name each time that it is made.
  if (patch.value("window_id") !== null) return ["source_path"];
  if (usesFingerprints && patch.value("fingerprint") !== null) return ["fingerprint"];
  if (patch.value("mtime_ns") !== null) return ["size_bytes", "mtime_ns"];
  return ["size_bytes", "base_uri", "source_path"];
}

/** Without `usesFingerprints`, it is the digest that the pieces had before their files got any. */
export function inputsDigest(pieces: readonly Piece[], usesFingerprints = true): string {
  const lines = pieces.flatMap(({ members }) => [
    "piece",
    ...members.map((member, place) => {
      const { patch, ranges, at } = member;
      const content = contentKeys(patch, usesFingerprints).map((key) => patch.value(key));
      const samples = [ranges, ...(maskOf(member) ?? [])].map(spellRanges).join(";");
      const own = differences(patch, members[place - 1]?.patch);
      return `${gridDigest(patch)} ${own}${content} ${samples} ${Object.entries(at).sort()}`;
    }),
  ]);
  return digestOf(lines.join("\n"));
}
