import type { TimeEvent, TimeWindow, WindowMargins } from "../model/time-window.js";
import type { SessionRules } from "../sessions/rules.js";
import type { WindowShape } from "./cutter/by-window.js";
import type { Size } from "./sizes.js";
import type { ReadCoord } from "./trims.js";

export interface ChunkOptions extends SessionRules {
  /** By default `time`. */
  dim?: string | undefined;
  /** With none, each session is one piece. */
  size?: Size | undefined;
  overlap?: Size | undefined;
  /** Keep the short pieces at the ends of a session. */
  keepPartial?: boolean | undefined;
  /** Start pieces at multiples of the size, less any overlap, since 1970 or from 0. */
  align?: boolean | undefined;
}

export interface WindowChunkOptions extends SessionRules, WindowMargins {
  /** Each gives a piece for each line, from its start up to, but not including, its end. */
  windows: readonly (TimeWindow | TimeEvent)[];
  /** Keep only the channels this close to each event: metres, or a length such as `2 km`. */
  within?: number | string | undefined;
}

/** What a plan may read. */
export interface Reading {
  /** With this, ranges and boundaries also cut uneven coords. */
  readCoord?: ReadCoord | undefined;
  /** Members then know only where their samples are, which is quicker, and have no whole record. */
  locationsOnly?: boolean | undefined;
  /** More columns that such members must have. */
  moreKeys?: readonly string[] | undefined;
}

export type PlanOptions = ChunkOptions & Partial<WindowChunkOptions> & WindowShape & Reading;
