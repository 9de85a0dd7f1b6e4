/** Finds the samples on which observations lie, so that readers can blank them. See docs/masking.md. */
import { patchRecords } from "../../encode/records/records-from-rows.js";
import { anyOf, not, present } from "../../engine/predicate.js";
import { mergedBatches } from "../../engine/sorted.js";
import { invalidInput } from "../../errors.js";
import { groupBy } from "../../model/group-by.js";
import { byStart, type ClosedSpan, earlier, hullOf } from "../../model/interval.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../../model/keys.js";
import { type Coord, type PatchRecord, PROMOTED_ATTRS } from "../../model/record.js";
import { TIME_MAX, TIME_MIN } from "../../model/time.js";
import { resolveMatches } from "../../read/pin-query.js";
import { maskingQuery, type Query, type SnapshotParts } from "../../read/query.js";
import type { Interval } from "../../read/selectors/intervals.js";
import { cover } from "../../read/windows.js";
import { ABSOLUTE_TIME } from "../../sessions/streams/axis.js";
import { narrowed } from "../../sessions/streams/find-streams.js";
import { attrValue } from "../../sessions/streams/streams.js";
import { unitConverter } from "../../units/convert.js";
import { quoted } from "../../wording.js";
import type { KeyFilter, Patch } from "../patch.js";
import { bothRanges, type IndexRange, isEmpty, lengthOf, type Ranges } from "../ranges.js";
import { cannotCut, evenSamples } from "../samples.js";
import { extentReader } from "../streams/extents.js";
import type { Grouped, StreamPatch } from "../streams/grouped.js";
import {
  dimsOf,
  evenCoord,
  inFileOrder,
  type Trimmer,
  wantedAmong,
  wantedRanges,
} from "../trims.js";
import { joinedBoxes } from "./boxes.js";
import { warnOfMisspeltConditions } from "./misspelt.js";

/** With no time, it lies on all time. */
interface Observed extends ClosedSpan {
  record: PatchRecord;
}

interface Spanned extends ClosedSpan {
  patch: Patch;
}

const NO_BOXES: readonly Ranges[] = [];

/** With the attrs from a patch's path, these say whose samples an observation is about. */
const OWNER_ATTRS = [...PROMOTED_ATTRS, "instrument_id"];

const FROM_PATH: KeyFilter = (key) => key.startsWith("path:");
const OWNER_KEYS: KeyFilter = (key) =>
  FROM_PATH(key) || OWNER_ATTRS.some((name) => key.startsWith(`attr:${name}:`));
const LESS_TIME: KeyFilter = (key) =>
  key === "dims" || key === "shape" || (key.startsWith("coord:") && !key.startsWith("coord:time:"));

/** Stamps are rounded by less than this, so an observation that is further from a patch is not on it. */
const NEAR_NS = 1_000_000n;

const textOf = ({ attrs }: PatchRecord, name: string): string =>
  Object.hasOwn(attrs, name) ? String(attrValue(attrs[name]!)) : "";

function ownerOf(patch: Patch): [string, string][] {
  const names = [...OWNER_ATTRS, ...Object.keys(patch.partialRecord(FROM_PATH).attrs)];
  return names.map((name) => [name, textOf(patch.partialRecord(OWNER_KEYS), name)]);
}

const spanOf = (patch: Patch): ClosedSpan => ({
  start: ((patch.value(TIME_MIN_KEY) as bigint | null) ?? TIME_MIN) - NEAR_NS,
  end: ((patch.value(TIME_MAX_KEY) as bigint | null) ?? TIME_MAX) + NEAR_NS,
});

/** The span of an observation's coord, in the units of the patch's. */
function intervalOf(given: Coord, own: Coord, patch: Patch, name: string): Interval {
  const { min, max = min } = given as { min: number; max?: number };
  if (given.kind !== "numeric" || !given.units || !own.units) {
    return { start: min, end: max, isSingle: min === max };
  }
  const convert = unitConverter(given.units, own.units);
  if (convert) return { start: convert(min), end: convert(max), isSingle: min === max };
  throw invalidInput(
    `Cannot mask ${quoted(patch.sourcePath)}: its ${name} is in ${own.units}, and an observation's in ${given.units}.`,
  );
}

/** On a line that has channels but no distances, a bare distance is a channel's number. */
const coordNamed = ({ coords }: PatchRecord, name: string, { units }: Coord): string =>
  name === "distance" && !coords.distance && !units ? "channel" : name;

const timeExtentOf = extentReader(ABSOLUTE_TIME);

export class Masker {
  readonly #query: Query;
  readonly #snapshot: SnapshotParts["snapshot"];
  readonly #trimmer: Trimmer;
  #observations: Promise<SnapshotParts[]> | undefined;

  /** `index` is the snapshot that the patches are read from. */
  constructor(query: Query, index: SnapshotParts, trimmer: Trimmer) {
    this.#query = query;
    this.#snapshot = index.snapshot;
    this.#trimmer = trimmer;
  }

  /** The same streams, whose patches come with their masks. */
  applyTo(grouped: Grouped): Grouped {
    const mask = (group: StreamPatch[]) => this.mask(group.map(({ patch }) => patch));
    return {
      ...grouped,
      async *patches(order, spans) {
        for await (const group of grouped.patches(order, spans)) {
          await mask(group);
          yield group;
        }
      },
    };
  }

  /** Gives each patch its `mask`. */
  async mask(patches: readonly Patch[]): Promise<void> {
    const spanned = patches
      .filter(({ mask }) => !mask)
      .map((patch) => ({ patch, ...spanOf(patch) }))
      .sort(byStart);
    if (spanned.length === 0) return;
    const near = await this.#observationsIn(hullOf(spanned)!);
    const spelt = new Map<PatchRecord, string>();
    const ownerKey = ({ patch }: Spanned): string => {
      const owner = patch.partialRecord(OWNER_KEYS);
      return spelt.get(owner) ?? spelt.set(owner, JSON.stringify(ownerOf(patch))).get(owner)!;
    };
    for (const group of groupBy(spanned, ownerKey)) {
      const owner = ownerOf(group[0]!.patch);
      const own = near.filter(({ record }) =>
        owner.every(([name, value]) => ["", value].includes(textOf(record, name))),
      );
      await this.#maskInTurn(group, own);
    }
  }

  /** Both lists are in order of their start. */
  async #maskInTurn(patches: readonly Spanned[], observations: readonly Observed[]): Promise<void> {
    const placed = new Map<PatchRecord, Map<Observed, Ranges>>();
    let [open, next] = [[] as Observed[], 0];
    // A channel may be dead for months, and all those patches then share one mask.
    let steady: { patch: Patch; until: bigint } | undefined;
    for (const { patch, start, end } of patches) {
      const layout = patch.partialRecord(LESS_TIME);
      for (; next < observations.length && observations[next]!.start <= end; next++) {
        open.push(observations[next]!);
        steady = undefined;
      }
      if (steady && end <= steady.until && layout === steady.patch.partialRecord(LESS_TIME)) {
        patch.mask = steady.patch.mask;
        continue;
      }
      open = open.filter((observed) => observed.end >= start);
      patch.mask = open.length === 0 ? NO_BOXES : await this.#boxesOn(patch, open, placed);
      const until = open.reduce((time, observed) => earlier(time, observed.end), TIME_MAX);
      const isEven = open.every((observed) => placed.get(layout)!.has(observed));
      const isCovered = end <= until && open.every((observed) => observed.start <= start);
      steady = isEven && isCovered ? { patch, until } : undefined;
    }
  }

  async #findObservations(): Promise<SnapshotParts[]> {
    await warnOfMisspeltConditions(this.#query);
    const query = { ...maskingQuery(this.#query), snapshot: this.#snapshot };
    return (await resolveMatches(query)).perIndex;
  }

  /** In order of their start. */
  async #observationsIn({ start, end }: ClosedSpan): Promise<Observed[]> {
    this.#observations ??= this.#findObservations();
    const isBounded = start > TIME_MIN && end < TIME_MAX;
    const isNear = !isBounded || anyOf([not(present(TIME_MIN_KEY)), cover([{ start, end }], 1)]);
    const found: Observed[] = [];
    for await (const batch of mergedBatches(narrowed(await this.#observations, isNear), {})) {
      for (const record of patchRecords(batch)) {
        const { time } = record.coords;
        const { min, max } = time?.kind === "time" ? time : {};
        found.push({ record, start: min ?? TIME_MIN, end: max ?? min ?? TIME_MAX });
      }
    }
    return found.sort(byStart);
  }

  /** `placed` keeps where observations lie along even coords, since a stream's patches repeat those. */
  async #boxesOn(
    patch: Patch,
    observations: readonly Observed[],
    placed: Map<PatchRecord, Map<Observed, Ranges>>,
  ): Promise<readonly Ranges[]> {
    const layout = patch.partialRecord(LESS_TIME);
    const known = placed.get(layout) ?? placed.set(layout, new Map()).get(layout)!;
    const boxes: Ranges[] = [];
    for (const observed of observations) {
      const during = await this.#during(patch, observed);
      if (isEmpty(during)) continue;
      const across = known.get(observed) ?? (await this.#across(patch, observed, known));
      const box = bothRanges(across, during);
      if (!isEmpty(box)) boxes.push(box);
    }
    return joinedBoxes(boxes);
  }

  async #during(patch: Patch, { start, end }: Observed): Promise<Ranges> {
    if (start === TIME_MIN) return {};
    if (patch.value(TIME_MIN_KEY) === null) return { time: [] };
    const extent = timeExtentOf(patch);
    if (start <= extent.first && extent.last <= end) return {};
    const samples = evenSamples(extent);
    const interval = { start, end, isSingle: start === end };
    if (!samples) return this.#unevenRanges(patch, "time", interval);
    let kept: IndexRange[] = wantedRanges(samples, [[interval]]);
    // One that spans a window ends a nanosecond before the next window's first sample.
    if (start < end && (end + 1n) % 1000n === 0n) {
      const to = Math.max(samples.before(end + 1n), samples.upTo(end, 0.5));
      kept = kept.flatMap(({ from }) => (from < to ? { from, to } : []));
    }
    const [dim = "time"] = dimsOf(patch.record, "time");
    return lengthOf(kept) === samples.count ? {} : { [dim]: inFileOrder(samples, kept) };
  }

  /** A coord that the patch lacks narrows nothing. */
  async #across(patch: Patch, observed: Observed, known: Map<Observed, Ranges>): Promise<Ranges> {
    const layout = patch.partialRecord(LESS_TIME);
    let [box, isEven] = [{} as Ranges, true];
    for (const [asked, given] of Object.entries(observed.record.coords)) {
      const name = coordNamed(layout, asked, given);
      const own = layout.coords[name];
      const [dim] = dimsOf(layout, name);
      if (given.min === undefined || own?.min === undefined || own.kind !== given.kind) continue;
      if (own.kind === "str" || dim === undefined) continue;
      const interval = intervalOf(given, own, patch, name);
      const samples = evenCoord(layout, name);
      isEven &&= samples !== undefined;
      const ranges = samples
        ? { [dim]: inFileOrder(samples, wantedRanges(samples, [[interval]])) }
        : await this.#unevenRanges(patch, name, interval);
      box = bothRanges(box, ranges);
    }
    if (isEven) known.set(observed, box);
    return box;
  }

  async #unevenRanges(patch: Patch, name: string, interval: Interval): Promise<Ranges> {
    const [dim, ...more] = dimsOf(patch.record, name);
    const values = dim && more.length === 0 && (await this.#trimmer.values(patch, name));
    if (!values) cannotCut(patch.sourcePath, name, "a mask needs its values along one dim");
    return { [dim]: wantedAmong(values, [[interval]]) };
  }
}
