/** What sessions, gaps and coverage share: streams in time, read in full or near a window. */
import type { FilteredParts } from "../engine/sorted.js";
import type { Window } from "../model/interval.js";
import type { Selector } from "../read/selectors/selector.js";
import type { Axis } from "./axis.js";
import { type FoundStreams, findStreams, narrowed } from "./find-streams.js";
import type { Pinned } from "./pin-query.js";
import type { SessionRules } from "./rules.js";
import { foldSessions, type Session } from "./runs.js";
import { maxJoinGapOf } from "./session-break.js";
import { isWindowOn, nearWindow, windowOn } from "./window.js";

export interface TimedOptions extends SessionRules {
  axis: Axis;
  /** Read only the patches near the window. */
  clip?: boolean | undefined;
  anyGrid?: boolean;
}

export interface Timed {
  window: Window;
  found: FoundStreams;
  /** In groups, with each stream's in order. They include some that lie outside the window. */
  sessions: AsyncIterable<Session[]>;
}

export async function readTimed(
  pinned: Pinned,
  selectors: readonly Selector[],
  options: TimedOptions,
): Promise<Timed> {
  const { axis, clip } = options;
  const maxJoinGap = maxJoinGapOf(options);
  const window = await windowOn(axis, selectors);
  const others = selectors.filter((selector) => !isWindowOn("time")(selector));
  const all: FilteredParts[] = window ? await pinned.filter(others, options) : [];
  const isCut = clip && (window?.start ?? window?.end) !== undefined;
  const parts = all.flatMap((filtered) => filtered.parts);
  const perIndex = isCut
    ? narrowed(all, nearWindow(parts, { axis, window: window!, maxJoinGap }))
    : all;
  const found = await findStreams(perIndex, { ...options, names: pinned.names });
  const sessions = foldSessions(found, maxJoinGap, isCut ? window! : undefined);
  return { window: window ?? {}, found, sessions };
}
