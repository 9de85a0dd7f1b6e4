/** What the overview and pictures need to know of raw streams and patches. */
import { groupBy } from "../model/group-by.js";
import type { Attr, Coord } from "../model/record.js";
import { ACQUISITION_ATTR } from "../model/stream-attrs.js";
import { factorTo } from "../plans/in-units.js";
import type { Patch } from "../plans/patch.js";
import type { Member } from "../plans/piece.js";
import { type CoordValues, listedSamples } from "../plans/samples.js";
import { evenCoord, lengthAlong } from "../plans/trims.js";
import { digestOf } from "../products/digests.js";
import type { SampleReader } from "../samples/reader.js";
import { productKey } from "../sessions/streams/settings.js";
import { attrIdentity, attrValue, byName, type Signature } from "../sessions/streams/streams.js";
import { canonicalUnit } from "../units/spelling.js";
import type { Rows } from "./binner.js";

type Attrs = Record<string, Attr>;

/** Only samples that run forwards in time, along at most one other dim, make a picture. */
export const isPicturable = ({ dims, step }: Signature): boolean =>
  dims?.includes("time") === true && dims.length <= 2 && !(Number(step) < 0);

export const isComplex = ({ record }: Patch): boolean => record.array_address?.dtype[1] === "c";

/** The dim along which the channels lie. A single series has none. */
export const channelDimOf = ({ dims }: { dims?: string[] | null }): string | undefined =>
  dims?.find((dim) => dim !== "time");

export function channelsIn({ record }: Patch): number {
  const dim = channelDimOf(record);
  return dim === undefined ? 1 : (lengthAlong(record, dim) ?? 0);
}

/** Where each channel is. Channels with no numeric coord are numbered from 0. */
export async function positionsOf(patch: Patch, reader: SampleReader, signal?: AbortSignal) {
  const dim = channelDimOf(patch.record) ?? "";
  return hasPositions(patch.record.coords[dim])
    ? ((await reader.readCoord(patch, dim, signal)) as Float64Array)
    : new Float64Array(channelsIn(patch)).map((_, at) => at);
}

export const hasPositions = (coord: Coord | undefined): coord is Coord & { kind: "numeric" } =>
  coord?.kind === "numeric" && coord.min !== undefined;

/**
 * Equal for streams that differ at most in their sampling. That is compared by closeness, so it
 * cannot be part of a digest.
 */
export function recordingKey(stream: Signature): string {
  const attrs = byName(stream.attrs)
    .filter(([name]) => name !== "set" && name !== ACQUISITION_ATTR)
    .map(([name, attr]) => [name, attrIdentity(attr)]);
  return digestOf(JSON.stringify([productKey(stream), attrs]));
}

export const textOf = (attr: Attr | undefined): string | undefined =>
  attr === undefined ? undefined : String(attrValue(attr));

const STRAIN_UNITS = { strain_rate: "nanostrain/s", strain: "nanostrain" };

export interface Quantity {
  units: string | undefined;
  dataType: string | undefined;
}

const strainTypeIn = (units: string) =>
  Object.entries(STRAIN_UNITS).find(
    ([, base]) => typeof factorTo(base, { data_units: units }) === "number",
  )?.[0];

/** The units that were asked for; else strain, if the patch has a factor for that; else its own. */
export function quantityOf(attrs: Attrs, asked?: string): Quantity {
  const hasFactor = "strain_factor" in attrs || "elongation_factor" in attrs;
  const strain = Object.values(STRAIN_UNITS).find(
    (units) => hasFactor && typeof factorTo(units, attrs) === "number",
  );
  const units = asked ?? (strain && canonicalUnit(strain));
  const dataType = (units && strainTypeIn(units)) || textOf(attrs.data_type);
  return { units: units ?? textOf(attrs.data_units), dataType };
}

/** What turns a patch's numbers into these units. A text says why nothing does. */
export function factorFor(units: string | undefined, attrs: Attrs): number | string {
  if (units === textOf(attrs.data_units)) return 1;
  return units === undefined ? "other data in the window have no units" : factorTo(units, attrs);
}

/** A plan's members, with the times of their rows. */
export const rowsOf = (members: readonly Member[]): Omit<Rows, "factor">[] =>
  members.flatMap(({ patch, ranges }) => {
    // A plan has read the times of every patch that is uneven.
    const times =
      evenCoord(patch.record, "time") ??
      listedSamples(patch.coordValues!.get("time") as CoordValues)!;
    return ranges.time!.map(({ from, to }) => ({ patch, times, from, to }));
  });

export const median = (values: readonly number[]): number | undefined =>
  values.toSorted((a, b) => a - b)[values.length >> 1];

/** The usual time between these instants, which are in order. It is 0 if there is only one. */
export const usualInterval = (times: readonly bigint[]): number =>
  median(times.slice(1).map((time, at) => Number(time - times[at]!))) ?? 0;

/** The usual time between samples. Readings that each have a file have no step of their own. */
export const spacingOf = (rows: readonly Omit<Rows, "factor">[]): number =>
  median(rows.map(({ times }) => times.spacing)) ||
  usualInterval(rows.map(({ times, from }) => times.at(from) as bigint));

/** The members of each stream. */
export const byStream = <P extends { stream: { id: number } }>(pieces: readonly P[]): P[][] =>
  groupBy(pieces, ({ stream }) => String(stream.id));
