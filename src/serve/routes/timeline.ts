import type { Timeline } from "../../api/timeline.js";
import type { GapStep } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import type { Span } from "../../model/interval.js";
import { parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import type { Service } from "../service.js";
import { type Params, sessionRules } from "./parameters.js";
import { pinQuestion, type Question } from "./question.js";

/** Above this, the first timeline takes long enough to be worth starting unasked. */
const LARGE_INDEX_ROWS = 1_000_000;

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
      ...sessionRules(params),
      maxSessions: service.limits.maxRows,
    });
    return { value, bytes: value.bytes };
  });
}

export async function readTimelineAhead(service: Service, signal: AbortSignal): Promise<void> {
  const question = await pinQuestion(service, "timeline", {}, signal);
  if (question.snapshot.stored_rows > LARGE_INDEX_ROWS) await timelineFor(question);
}
