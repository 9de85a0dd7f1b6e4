/** What sessions, gaps and coverage share: lines and their runs, from as few patches as will do. */

import type { Predicate } from "../../engine/predicate.js";
import { meets, type Span, type Window } from "../../model/interval.js";
import { currentTime } from "../../model/time.js";
import type { Pinned, SnapshotParts } from "../../read/query.js";
import type { Selector } from "../../read/selectors/selector.js";
import { LOOK_BACK_NS, type SessionRules } from "../rules.js";
import type { Run } from "../runs/run-list.js";
import { foldRuns } from "../runs/runs.js";
import { maxJoinGapOf } from "../runs/session-break.js";
import { ABSOLUTE_TIME, type Axis } from "../streams/axis.js";
import { type FoundStream, type FoundStreams, narrowed } from "../streams/find-streams.js";
import { isWindowOn, nearWindow, windowOn } from "../window.js";
import { findStreams } from "./across-sets.js";
import { areAllApart, groupIntoLines, type Line, sharedProducts } from "./lines.js";

export type TimedStream = FoundStream & Span & { last: bigint };

export interface ReadLinesOptions extends SessionRules {
  /** By default absolute time. */
  axis?: Axis;
  /**
   * Only the runs in the window are needed, and only these lines: those recording in it, those that
   * began before its end, or all, each to its true end. By default everything is read.
   */
  clip?: "recording" | "begun" | "all" | undefined;
  /** Only attrs and sampling tell streams apart, and each is a line of its own. */
  anyGrid?: boolean;
}

export interface Lines {
  window: Window;
  found: FoundStreams;
  lines: Line<TimedStream>[];
  /** They include some that lie outside the window. */
  runs: Iterable<Run>;
}

export const timedStreams = ({ streams }: FoundStreams): TimedStream[] => streams as TimedStream[];

/** The window that the selectors ask for, and the patches that the others pick at any time. */
export async function splitWindow(
  pinned: Pinned,
  selectors: readonly Selector[],
  options: SessionRules & { axis?: Axis },
): Promise<{ window: Window; perIndex: SnapshotParts[] }> {
  const window = await windowOn(options.axis ?? ABSOLUTE_TIME, selectors);
  const others = selectors.filter((selector) => !isWindowOn("time")(selector));
  return { window: window ?? {}, perIndex: window ? await pinned.filter(others, options) : [] };
}

function lookingBack({ start, end }: Window): Window {
  const isRecent = end === undefined || end > currentTime() - LOOK_BACK_NS;
  return { start: start !== undefined && isRecent ? start - LOOK_BACK_NS : start, end };
}

export async function readLines(
  pinned: Pinned,
  selectors: readonly Selector[],
  options: ReadLinesOptions,
): Promise<Lines> {
  const { axis = ABSOLUTE_TIME, by, anyGrid } = options;
  const maxJoinGap = maxJoinGapOf(options);
  const { window, perIndex } = await splitWindow(pinned, selectors, options);
  const clip = (window.start ?? window.end) === undefined ? undefined : options.clip;
  const parts = perIndex.flatMap((filtered) => filtered.parts);
  const near = (window: Window): Predicate => nearWindow(parts, { axis, window, maxJoinGap });

  const find = (where: Predicate): Promise<FoundStreams> =>
    findStreams(narrowed(perIndex, where), {
      ...options,
      axis,
      names: pinned.names,
      triesLog: true,
    });
  const productsOf = (found: FoundStreams): TimedStream[][] =>
    axis.kind === "time" && !anyGrid ? sharedProducts(timedStreams(found), by) : [];
  const fold = (found: FoundStreams, where: Predicate) =>
    foldRuns({ ...found, perIndex: narrowed(found.perIndex, where) }, options, {
      counted: clip && window,
    });

  const scope = clip === "recording" ? window : clip === "begun" ? { end: window.end } : {};
  let found = await find(near(scope));
  if (clip) {
    const runs = await fold(found, near(clip === "recording" ? window : lookingBack(window)));
    if (areAllApart(productsOf(found), runs)) {
      return { window, found, runs, lines: groupIntoLines(timedStreams(found), [], runs) };
    }
    // Whether one stream follows another must not depend on the window, so read the streams of all
    // time.
    if (clip !== "all") found = await find(true);
  }
  const runs = await fold(found, true);
  const lines = groupIntoLines(timedStreams(found), productsOf(found), runs);
  return { window, found, runs, lines };
}

export const hasBegun = (line: Span, window: Window): boolean =>
  window.end === undefined || line.start < window.end || meets(line, window);
