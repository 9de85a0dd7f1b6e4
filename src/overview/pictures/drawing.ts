/** A picture while it is being drawn. */
import type { Catalog } from "../../catalog/catalog.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { invalidInput } from "../../errors.js";
import type { Span } from "../../model/interval.js";
import type { Attr } from "../../model/record.js";
import type { Binner } from "../binner.js";
import type { RowMap } from "../canvas.js";
import { factorFor, type Quantity, quantityOf } from "../recordings.js";
import type { Planning, Recording } from "./line.js";

/** A recording, and what is still to be drawn of it. */
export interface Layer extends Recording {
  positions: Float64Array;
  map: RowMap;
  left: Span[];
}

export interface Drawing {
  catalog: Catalog;
  snapshot: Snapshot;
  planning: Planning;
  binner: Binner;
  layers: Layer[];
  bytesLeft: number;
  /** That of the first samples to be drawn. Others are scaled to its units. */
  quantity?: Quantity;
  askedUnits: string | undefined;
  /** By the label of a level, the nanoseconds that came from it. */
  drawn: Map<string, bigint>;
  /** Why files could not be read. */
  problems: unknown[];
}

/** Opening a file costs about as much as reading this. */
export const FILE_BYTES = 64 * 1024;

export function noteDrawn({ drawn }: Drawing, label: string, spans: readonly Span[]): void {
  const length = spans.reduce((sum, { start, end }) => sum + end - start, 0n);
  if (length > 0n) drawn.set(label, (drawn.get(label) ?? 0n) + length);
}

/** What turns these numbers into the picture's units. A text says why nothing does. */
export function factorInto(drawing: Drawing, attrs: Record<string, Attr>): number | string {
  const quantity = drawing.quantity ?? quantityOf(attrs, drawing.askedUnits);
  const factor = factorFor(quantity.units, attrs);
  if (typeof factor === "number") drawing.quantity = quantity;
  return factor;
}

export function cannotScale(
  { quantity, askedUnits }: Drawing,
  path: string,
  reason: string,
): never {
  const units = askedUnits ?? quantity?.units ?? "no units";
  throw invalidInput(
    `A picture has one scale, and ${path} cannot be given in ${units}: ${reason}.`,
  );
}
