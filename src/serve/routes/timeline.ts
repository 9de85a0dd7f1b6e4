import { SESSION_RULES } from "../../api/questions/common.js";
import { COVERAGE_OPTIONS } from "../../api/questions/sessions.js";
import type { Timeline } from "../../api/timeline.js";
import type { GapStep } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import type { Span } from "../../model/interval.js";
import { parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import type { Service } from "../service.js";
import { givenIn, type Params, SELECTING, schemasOf, text } from "./parameters.js";
import { pinQuestion, type Question } from "./question.js";

/** Above this, the first timeline takes long enough to be worth starting unasked. */
const LARGE_INDEX_ROWS = 1_000_000;

const LINES = { ...SELECTING, ...schemasOf(SESSION_RULES) };

const WINDOW = {
  ...LINES,
  start: text("The time at which the window starts; by default the first sample."),
  end: text("The time at which it ends; by default the end of the last session."),
  lane: text("A lane's label or id. The timeline has this lane even if it is past the first 100."),
};

export const TIMELINE_PARAMS = { ...WINDOW, ...schemasOf({ bins: COVERAGE_OPTIONS.bins }) };

export const GAP_STEP_PARAMS = {
  ...WINDOW,
  gap: text("The start of a gap in `lane`."),
  step: {
    type: "integer",
    enum: [-1, 0, 1],
    description: "1 for the gap after `gap`, or else the window's first; -1 for the one before.",
  },
};

export const CALENDAR_PARAMS = {
  ...LINES,
  year: { type: "integer", minimum: 1678, maximum: 2261, description: "By default the latest." },
};

function timeAsked(params: Params, name: "start" | "end" | "gap"): bigint | undefined {
  const text = params[name];
  const time = text === undefined ? undefined : parseTime(text);
  if (text === undefined || time !== undefined) return time;
  throw invalidInput(`${name} cannot be ${quoted(text)}. Write a time like 2024-01-31T12:00.`);
}

export function gapAsked(params: Params): GapStep["from"] {
  const [lane, start] = [params.lane, timeAsked(params, "gap")];
  if (lane !== undefined && start !== undefined) return { lane, start };
  if (lane === start) return undefined;
  throw invalidInput("Give both lane and gap, or neither.");
}

export function windowAsked(params: Params): Partial<Span> {
  const [start, end] = [timeAsked(params, "start"), timeAsked(params, "end")];
  if (start! >= end!) throw invalidInput("start must be before end.");
  return { start, end };
}

export function timelineFor({
  service,
  selection,
  params,
  key,
  signal,
}: Question): Promise<Timeline> {
  return service.remember(key, signal, async () => {
    const value = await selection.timeline({
      ...givenIn(params, SESSION_RULES),
      maxSessions: service.limits.maxRows,
    });
    return { value, bytes: value.bytes };
  });
}

export async function readTimelineAhead(service: Service, signal: AbortSignal): Promise<void> {
  const question = await pinQuestion(service, "timeline", {}, signal);
  if (question.snapshot.stored_rows > LARGE_INDEX_ROWS) await timelineFor(question);
}
