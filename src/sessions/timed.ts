/** What sessions, gaps and coverage share: streams in time, read in full or near a window. */
import type { FilteredParts } from "../engine/sorted.js";
import type { Selector } from "../read/selectors/selector.js";
import type { Axis } from "./axis.js";
import { reachOf } from "./join-gap.js";
import type { Pinned } from "./pin-query.js";
import type { SessionRules } from "./rules.js";
import { foldSessions, type Session } from "./runs.js";
import { narrowed, type Survey, surveyStreams } from "./survey.js";
import { isWindowOn, nearWindow, type Window, windowOn } from "./window.js";

export interface TimedOptions extends SessionRules {
  axis: Axis;
  /** Read only the patches near the window. */
  clip?: boolean | undefined;
  anyGrid?: boolean;
}

export interface Timed {
  window: Window;
  survey: Survey;
  /** In groups, with each stream's in order. They include some that lie outside the window. */
  sessions: AsyncIterable<Session[]>;
}

export async function readTimed(
  pinned: Pinned,
  selectors: readonly Selector[],
  options: TimedOptions,
): Promise<Timed> {
  const { axis, clip } = options;
  const reach = reachOf(options);
  const window = await windowOn(axis, selectors);
  const others = selectors.filter((selector) => !isWindowOn("time")(selector));
  const all: FilteredParts[] = window ? await pinned.filter(others, options) : [];
  const isCut = clip && (window?.start ?? window?.end) !== undefined;
  const parts = all.flatMap((filtered) => filtered.parts);
  const perIndex = isCut ? narrowed(all, nearWindow(parts, { axis, window: window!, reach })) : all;
  const survey = await surveyStreams(perIndex, { ...options, names: pinned.names });
  const sessions = foldSessions(survey, reach, isCut ? window! : undefined);
  return { window: window ?? {}, survey, sessions };
}
