/** Where the channels are. See spec/geometry.md. */
import { GEOMETRY_KEY } from "../layout.js";
import {
  converted,
  fields,
  int64,
  listOf,
  nullable,
  plain,
  text,
  textThat,
  type ValueOf,
  whole,
} from "../log/json-schema.js";
import type { FeatureWithState } from "./feature.js";

/** The coords that a geometry can be given along. */
export const ALONG = ["distance", "channel"] as const;
export type Along = (typeof ALONG)[number];

const objectSchema = fields({
  file: textThat((file) => GEOMETRY_KEY.test(file)),
  bytes: whole,
  sha256: text,
});

const finite = plain((value): value is number => Number.isFinite(value));

const definitionSchema = fields({
  /** As they are typed at a shell. */
  selectors: listOf(text),
  along: converted(
    textThat((along) => (ALONG as readonly string[]).includes(along)),
    (along) => along as Along,
    (along) => along,
  ),
  table: objectSchema,
  rows: whole,
  /** The table's columns, but for the one that it is along. */
  columns: listOf(text),
  /** A circle that holds the whole cable, so that a query about another place need not read it. */
  circle: nullable(fields({ latitude: finite, longitude: finite, radius: finite })),
  /** The FDSN DAS metadata that it came from. */
  document: nullable(objectSchema),
});

/** With a `definition` it adds a geometry, and without one it reverts that of its `id`. */
const changeSchema = fields({
  id: whole,
  definition: nullable(definitionSchema),
  reason: nullable(text),
});
const eventSchema = fields({ version: whole, timeNs: int64, reason: nullable(text) });

const recordSchema = fields({
  id: whole,
  definition: definitionSchema,
  made: eventSchema,
  reverted: nullable(eventSchema),
});

export type GeometryObject = ValueOf<typeof objectSchema>;
export type GeometryDefinition = ValueOf<typeof definitionSchema>;
export type GeometryRecord = ValueOf<typeof recordSchema>;

export const geometries: FeatureWithState<
  ValueOf<typeof changeSchema>,
  readonly GeometryRecord[]
> = {
  neededTo: "write",
  change: changeSchema,
  state: listOf(recordSchema),
  apply(state = [], { id, definition, reason }, { version, timeNs }) {
    const event = { version, timeNs, reason };
    if (definition) return [...state, { id, definition, made: event }];
    return state.map((each) => (each.id === id ? { ...each, reverted: event } : each));
  },
};

interface HasState {
  featureState?: { geometries?: readonly GeometryRecord[] };
}

/** In order of id, which counts from 1. Those that were reverted too. */
export const geometriesOf = ({ featureState }: HasState) => featureState?.geometries ?? [];

export const geometriesInForce = (snapshot: HasState) =>
  geometriesOf(snapshot).filter(({ reverted }) => !reverted);

/** It grows whenever the geometries in force change. */
export const countGeometryChanges = (snapshot: HasState): number =>
  2 * geometriesOf(snapshot).length - geometriesInForce(snapshot).length;

export const objectsOf = (definition: GeometryDefinition | undefined): GeometryObject[] =>
  [definition?.table, definition?.document].filter((object) => object !== undefined);
