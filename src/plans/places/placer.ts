/** Gives each patch of a plan its geometry, and trims it to the channels that the selectors by place leave. */
import { createHash } from "node:crypto";
import {
  ALONG,
  type GeometryRecord,
  geometriesInForce,
} from "../../catalog/features/geometries.js";
import type { RowBatch } from "../../encode/records/rows.js";
import { invalidInput } from "../../errors.js";
import type { Stretches } from "../../geometry/cable.js";
import { loadCable } from "../../geometry/stored.js";
import { coordKey } from "../../model/keys.js";
import type { PatchRecord } from "../../model/record.js";
import { evenValues } from "../../model/samples/even-values.js";
import { scaleOf } from "../../read/places/predicate.js";
import { GeometryRules } from "../../read/places/rules.js";
import { checkPlaceSelectors, stretchesMatching } from "../../read/places/stretches.js";
import type { SnapshotParts } from "../../read/query.js";
import { isPlaceField, type Names } from "../../read/selectors/names.js";
import type { Selector } from "../../read/selectors/selector.js";
import type { Stream } from "../../sessions/streams/streams.js";
import type { Store } from "../../store/store.js";
import type { Trimmed } from "../cutter/stretches.js";
import type { KeyFilter, Patch } from "../patch.js";
import { bothRanges, intersection, isEmpty, lengthOf, type Ranges } from "../ranges.js";
import type { Grouped } from "../streams/grouped.js";
import type { TrimmedStreams } from "../streams/trimmed.js";
import { dimsOf, evenCoord, inFileOrder, type Trimmer, trimmedCoord } from "../trims.js";
import { type ChannelAxis, Channels, channelsOn } from "./channels.js";

type Layout = Pick<PatchRecord, "dims" | "shape" | "coords">;

const AXIS_FIELDS = ["min", "max", "step", "count", "units", "dims"] as const;
const AXIS_KEYS = [
  "dims",
  "shape",
  ...ALONG.flatMap((along) => AXIS_FIELDS.map((field) => coordKey(along, "numeric", field))),
];
const isAxisKey: KeyFilter = (key) => AXIS_KEYS.includes(key);

const digests = new WeakMap<Float64Array, string>();

function digestOf(values: Float64Array): string {
  if (!digests.has(values)) digests.set(values, createHash("sha256").update(values).digest("hex"));
  return digests.get(values)!;
}

export class Placer {
  readonly #store: Store;
  readonly #rules: GeometryRules;
  readonly #selectors: readonly Selector[];
  readonly #trimmer: Trimmer;
  readonly #ofRows = new WeakMap<RowBatch, (GeometryRecord | undefined)[]>();
  /** By the object that says where the channels lie: a stream, or a record that neighbours share. */
  readonly #channels = new WeakMap<Layout, Map<GeometryRecord, Channels | undefined>>();
  readonly #stretches = new Map<GeometryRecord, Stretches>();

  private constructor(store: Store, rules: GeometryRules, selectors: Selector[], trimmer: Trimmer) {
    this.#store = store;
    this.#rules = rules;
    this.#selectors = selectors;
    this.#trimmer = trimmer;
  }

  /** Undefined if no patch has a geometry. */
  static async of(
    perIndex: readonly SnapshotParts[],
    {
      selectors,
      names,
      trimmer,
    }: { selectors: readonly Selector[]; names: Names; trimmer: Trimmer },
  ): Promise<Placer | undefined> {
    const onPlaces = selectors.filter((selector) => isPlaceField(selector, names));
    if (perIndex.length > 1 && onPlaces.length > 0) {
      throw invalidInput("A plan is trimmed by place in one index at a time. Leave out `also`.");
    }
    const { store, snapshot } = perIndex[0]!;
    const inForce = perIndex.length > 1 ? [] : geometriesInForce(snapshot);
    if (inForce.length === 0) return undefined;
    return new Placer(store, await GeometryRules.of(inForce, names), onPlaces, trimmer);
  }

  /** The columns that its patches must have. */
  get keys(): string[] {
    return [...this.#rules.keys, ...AXIS_KEYS];
  }

  /** Undefined if the channels lie along no one dim, or only a file that may not be read knows where. */
  async #axisOf(patch: Patch, layout: Layout, { definition: { along } }: GeometryRecord) {
    const coord = layout.coords[along];
    const [dim, ...more] = dimsOf(layout, along);
    const scale = scaleOf(along, coord?.units);
    if (!coord || !scale || dim === undefined || more.length > 0) return undefined;
    const count = evenCoord(layout, along)?.count;
    const values = count ? undefined : ((await this.#trimmer.values(patch, along)) as Float64Array);
    if (!count && !values) return undefined;
    return {
      identity: `${scale} ${values ? digestOf(values) : [coord.min, coord.max, count, Number(coord.step) < 0]}`,
      positions: () =>
        (values ?? (evenValues(coord, count) as Float64Array)).map((value) => value * scale),
      dim,
      dims: layout.dims ?? [dim],
    } satisfies ChannelAxis;
  }

  async #channelsOf(patch: Patch, layout: Layout, record: GeometryRecord) {
    const axis = await this.#axisOf(patch, layout, record);
    const channels =
      axis && channelsOn(record, await loadCable(this.#store, record.definition), axis);
    if (this.#selectors.length > 0 && !this.#stretches.has(record)) {
      this.#stretches.set(record, await stretchesMatching(this.#store, record, this.#selectors));
    }
    return channels;
  }

  /** A stream's patches share its `layout`, so that rounding cannot give them different places. */
  async place(patches: Iterable<{ patch: Patch; layout?: Layout | undefined }>): Promise<void> {
    for (const { patch, layout: shared } of patches) {
      const { batch } = patch;
      if (!this.#ofRows.has(batch)) this.#ofRows.set(batch, await this.#rules.ofRows(batch));
      const record = this.#ofRows.get(batch)![patch.row];
      if (!record || patch.geometry) continue;
      const layout = shared?.coords[record.definition.along]
        ? shared
        : patch.partialRecord(isAxisKey);
      const known = this.#channels.get(layout) ?? new Map<GeometryRecord, Channels | undefined>();
      // Two uneven coords may have the same ends.
      const isSettled =
        known.has(record) && (layout === shared || layout.coords[record.definition.along]?.step);
      if (!isSettled)
        this.#channels.set(
          layout,
          known.set(record, await this.#channelsOf(patch, layout, record)),
        );
      patch.geometry = { record, coords: known.get(record) };
    }
  }

  /** The channels that the selectors by place leave of a patch that has been placed. */
  rangesOf({ geometry }: Patch): Ranges {
    const stretches = geometry?.record && this.#stretches.get(geometry.record);
    const channels = geometry?.coords;
    return stretches && channels instanceof Channels
      ? { [channels.dim]: channels.rangesIn(stretches) }
      : {};
  }

  /** Places the streams' patches as they are read. */
  applyTo(grouped: Grouped): Grouped {
    const { axis } = grouped;
    const layouts = new Map<Stream, Layout | undefined>();
    for (const stream of grouped.streams) {
      const layout = { coords: stream.coords, ...(stream.dims && { dims: stream.dims }) };
      const runsAlongAxis = ALONG.some(
        (along) => layout.coords[along] && dimsOf(layout, along).includes(axis.name),
      );
      layouts.set(stream, runsAlongAxis ? undefined : layout);
    }
    const place = this.place.bind(this);
    return {
      ...grouped,
      async *patches(order, spans) {
        for await (const group of grouped.patches(order, spans)) {
          await place(group.map(({ patch, stream }) => ({ patch, layout: layouts.get(stream) })));
          yield group;
        }
      },
    };
  }

  /**
   * Patches with different geometries have different channels and coords, and cannot be joined. So
   * those of each geometry go to a stream of their own, with the id and the line of the whole.
   */
  trim(found: TrimmedStreams): TrimmedStreams {
    const { axis } = found;
    const sharesKept = new Map(found.sharesKept);
    const epochs = new Map<Stream, Map<GeometryRecord, { stream: Stream; others: Ranges }>>();

    const epochOf = ({ patch, stream: whole, others: before }: Trimmed) => {
      const { [axis.name]: _, ...placed } = this.rangesOf(patch);
      const others = bothRanges(before, placed);
      const stream = { ...whole, coords: { ...whole.coords } };
      let share = sharesKept.get(whole)!;
      for (const dim of Object.keys(placed)) {
        const layout = patch.partialRecord(isAxisKey);
        const samples = evenCoord(layout, dim);
        const { count } = patch.geometry!.coords as Channels;
        share *= lengthOf(others[dim]!) / (before[dim] ? lengthOf(before[dim]) : count);
        if (samples) stream.coords[dim] = trimmedCoord(layout.coords[dim]!, samples, others[dim]!);
      }
      sharesKept.set(stream, share);
      return { stream, others };
    };

    const trimmed = (of: Trimmed): Trimmed[] => {
      const record = of.patch.geometry?.record;
      if (!record) return [of];
      if (!epochs.has(of.stream)) epochs.set(of.stream, new Map());
      const known = epochs.get(of.stream)!;
      if (!known.has(record)) known.set(record, epochOf(of));
      const epoch = known.get(record)!;
      const along = this.rangesOf(of.patch)[axis.name];
      const kept = along ? intersection(of.kept, inFileOrder(of.samples, along)) : of.kept;
      return kept.length === 0 || isEmpty(epoch.others) ? [] : [{ ...of, ...epoch, kept }];
    };
    return {
      ...found,
      sharesKept,
      isPlaced: true,
      async *patches(order, spans) {
        for await (const group of found.patches(order, spans)) yield group.flatMap(trimmed);
      },
    };
  }
}

/** For patches that a plan has placed already: the channels that more selectors leave, if any. */
export function placeTrimmer({ store, snapshot }: SnapshotParts, selectors: readonly Selector[]) {
  checkPlaceSelectors(selectors, geometriesInForce(snapshot));
  return async ({ geometry }: Patch): Promise<Ranges | undefined> => {
    if (!geometry?.record || !(geometry.coords instanceof Channels)) return undefined;
    const stretches = await stretchesMatching(store, geometry.record, selectors);
    return { [geometry.coords.dim]: geometry.coords.rangesIn(stretches) };
  };
}
