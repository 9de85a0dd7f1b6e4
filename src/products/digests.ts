/** Digests of what a window was made from. The window is outdated when either has changed. */
import { createHash } from "node:crypto";
import type { Recipe } from "../catalog/features/products.js";
import type { PatchRecord } from "../model/record.js";
import { compareText } from "../model/text-order.js";
import { maskOf } from "../plans/masks/boxes.js";
import type { KeyFilter, Patch } from "../plans/patch.js";
import type { Piece } from "../plans/piece.js";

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

const TIME_FIELDS = ["min", "max", "step", "count"].map((field) => `coord:time:time:${field}`);

/** Neighbouring patches mostly agree in these, so they share one record, which is spelt only once. */
const STEADY_KEYS: KeyFilter = (key) =>
  key === "dims" || (/^(attr|path|coord):/.test(key) && !key.startsWith("coord:time:time:"));

const spelt = new WeakMap<PatchRecord, string>();

function steadyDigest(patch: Patch): string {
  const record = patch.partialRecord(STEADY_KEYS);
  if (!spelt.has(record)) spelt.set(record, digestOf(canonicalJson(record)));
  return spelt.get(record)!;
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
    ...members.map((member) => {
      const { patch, ranges, at } = member;
      const keys = [
        ...contentKeys(patch, usesFingerprints),
        "source_patch_id",
        "factor",
        ...TIME_FIELDS,
      ];
      const values = keys.map((key) => patch.value(key));
      return `${steadyDigest(patch)} ${values.join(" ")} ${canonicalJson([ranges, at, ...(maskOf(member) ?? [])])}`;
    }),
  ]);
  return digestOf(lines.join("\n"));
}
