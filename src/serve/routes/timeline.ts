import { cancellable } from "../../api/cancel.js";
import type { Timeline } from "../../api/timeline.js";
import { invalidInput } from "../../errors.js";
import type { Span } from "../../model/interval.js";
import { parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import type { Service } from "../service.js";
import { type Params, sessionRules } from "./parameters.js";
import { pinQuestion, type Question } from "./question.js";

/** Above this, the first timeline takes long enough to be worth starting unasked. */
const LARGE_INDEX_ROWS = 1_000_000;

export function windowAsked(params: Params): Partial<Span> {
  const [start, end] = (["start", "end"] as const).map((name) => {
    const text = params[name];
    const time = text === undefined ? undefined : parseTime(text);
    if (text === undefined || time !== undefined) return time;
    throw invalidInput(`${name} cannot be ${quoted(text)}. Write a time like 2024-01-31T12:00.`);
  });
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
  return service.remember(key, signal, async (running) => {
    const value = await selection.timeline({
      ...sessionRules(params),
      maxSessions: service.limits.maxRows,
      cache: (segment, read) =>
        service.cache.get(segment, running, (shared) => cancellable(shared, read)),
    });
    return { value, bytes: value.bytes };
  });
}

export async function readTimelineAhead(service: Service, signal: AbortSignal): Promise<void> {
  const question = await pinQuestion(service, "timeline", {}, signal);
  if (question.snapshot.stored_rows > LARGE_INDEX_ROWS) await timelineFor(question);
}
