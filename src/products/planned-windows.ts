/** Plans the samples of each line's windows. */

import type { Recipe } from "../catalog/features/products.js";
import { currentSignal } from "../engine/duckdb.js";
import { groupBy } from "../model/group-by.js";
import { byStart, later, type Span } from "../model/interval.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import type { WindowPiece } from "../plans/piece.js";
import { type Lines, planLines } from "../plans/plan.js";
import type { CoordValues } from "../plans/samples.js";
import type { ReadCoord } from "../plans/trims.js";
import { sourceAccess } from "../read/paths.js";
import type { SampleReader } from "../samples/reader.js";
import { productKey } from "../sessions/streams/settings.js";
import { attrValue, type Stream } from "../sessions/streams/streams.js";
import { digestOf } from "./digests.js";
import type { PinnedQuery } from "./inputs.js";
import type { LineCodes } from "./stored-windows.js";
import { windowStarts } from "./windows.js";

/** A window in which a line has samples. */
export interface PlannedWindow extends Span {
  /** A hash of what the line records. Lines that run side by side share it. */
  line: string;
  codes: LineCodes;
  /** With their pads. The function is called once for each. */
  pieces: WindowPiece[];
  /** The share of the window, without its pads, that has samples. */
  fraction: number;
  /** Where the line's recording ends. */
  recordedUntil: bigint;
}

export function codesOf({ attrs }: Stream): LineCodes {
  return Object.fromEntries(
    PROMOTED_ATTRS.flatMap((name) =>
      name in attrs ? [[name, String(attrValue(attrs[name]!))]] : [],
    ),
  );
}

const PADDED = "padded ";

/** Makes a function that plans the windows in some spans. The lines are found once, when first needed. */
export function windowPlanner(input: PinnedQuery, recipe: Recipe) {
  const { by, tolerance, maxGapNs } = recipe;
  let lines: Promise<Lines> | undefined;
  let reader: Promise<SampleReader> | undefined;
  // Only a file knows which samples of an uneven coord lie in a window or a range.
  const readCoord: ReadCoord = async ({ record, path }, name) => {
    const { store } = input.catalogs[0]!;
    const access = sourceAccess(store, { requesterPays: store.isRequesterPays });
    reader ??= import("../samples/reader.js").then(({ SampleReader }) => new SampleReader(access));
    return (await (await reader).readCoord({ record, path }, name, currentSignal())) as CoordValues;
  };
  return async (spans: readonly Span[]): Promise<PlannedWindow[]> => {
    try {
      lines ??= planLines(input, { by, tolerance, maxGap: maxGapNs, readCoord });
      return await planSpans(await lines, recipe, spans);
    } finally {
      await (await reader)?.close();
      reader = undefined;
    }
  };
}

async function planSpans(plan: Lines, recipe: Recipe, spans: readonly Span[]) {
  const { everyNs, padNs, by } = recipe;
  const windows = [...windowStarts(spans, everyNs)].flatMap((start) => {
    const end = start + everyNs;
    const padded = { id: PADDED + start, start: start - padNs, end: end + padNs };
    return [{ id: String(start), start, end }, ...(padNs > 0n ? [padded] : [])];
  });
  const shape = recipe.fill === undefined ? { unbroken: true } : { fill: true };
  const pieces: WindowPiece[] = [];
  for await (const group of plan.cut(windows.sort(byStart), shape)) {
    pieces.push(...group.filter(({ members }) => members.length > 0));
  }

  const lines = new Map<number, Pick<PlannedWindow, "line" | "codes" | "recordedUntil">>();
  for (const stream of plan.streams) {
    const recordedUntil = later(
      plan.ends.get(stream) as bigint,
      lines.get(stream.line)?.recordedUntil,
    );
    const line = digestOf(productKey(stream, by));
    lines.set(stream.line, { line, codes: codesOf(stream), recordedUntil });
  }
  const keyOf = ({ stream, window }: WindowPiece) => `${stream.line} ${window.replace(PADDED, "")}`;
  return groupBy(pieces, keyOf).flatMap((group) => {
    const inner = group.filter(({ window }) => !window.startsWith(PADDED));
    if (inner.length === 0) return [];
    // A piece that lies wholly in a pad would leave nothing after trimming.
    const patches = new Set(inner.flatMap(({ members }) => members.map(({ patch }) => patch)));
    const padded = group.filter(
      ({ window, members }) =>
        window.startsWith(PADDED) && members.some(({ patch }) => patches.has(patch)),
    );
    const { stream, start, end } = inner[0]!;
    const fraction = inner.reduce((sum, piece) => sum + piece.fraction, 0);
    return {
      ...lines.get(stream.line)!,
      start,
      end,
      pieces: padNs > 0n ? padded : inner,
      fraction,
    };
  });
}
