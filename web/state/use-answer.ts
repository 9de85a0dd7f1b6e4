import { useEffect, useState } from "preact/hooks";
import { type ApiError, connection, getJson } from "../api.js";
import { useEvent } from "./use-event.js";
import { usePaced } from "./use-paced.js";

export interface Answer<T> {
  /** Undefined until this very URL has its answer. */
  data: T | undefined;
  /** While that loads, the last answer about the same commit, to be shown as on its way out. */
  lastData: T | undefined;
  error: ApiError | undefined;
  isLoading: boolean;
  reload(): void;
}

interface AnswerOptions<T> {
  load?(url: string, signal: AbortSignal): Promise<T>;
  /** The least time between requests, for a URL that changes with each step of a drag. */
  paceMs?: number;
  /** The answer changes with the clock, so it is asked for again every few seconds. */
  isLive?: boolean;
  /** Nothing is asked for meanwhile. */
  isPaused?: boolean;
}

/** Asking again would get the same refusal, or cost the server as much again. */
const LASTING = [400, 403, 404, 413, 414, 504];

const commitOf = (url = ""): string | null =>
  new URLSearchParams(url.split("?")[1]).get("commit_id");

/** Asks again when the URL changes, and hangs up on the old request, which cancels its query. */
export function useAnswer<T>(
  url: string,
  { load = getJson, paceMs = 0, isLive = false, isPaused = false }: AnswerOptions<T> = {},
): Answer<T> {
  const paced = usePaced(url, paceMs);
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ url?: string; data?: T; error?: ApiError }>({});
  useEffect(() => {
    if (isPaused) return;
    const controller = new AbortController();
    const settle = (outcome: { data: T } | { error: ApiError }): void => {
      if (!controller.signal.aborted) setLast({ url: paced, ...outcome });
    };
    load(paced, controller.signal).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => controller.abort();
  }, [paced, attempt, isPaused]);

  const isLoading = last.url !== url;
  const error = isLoading ? undefined : last.error;
  const reload = (): void => {
    setLast({});
    setAttempt((count) => count + 1);
  };
  useEvent(connection, "up", () => {
    if (error && !LASTING.includes(error.status)) reload();
    else if (isLive && !isLoading) setAttempt((count) => count + 1);
  });
  const lastData = commitOf(last.url) === commitOf(url) ? last.data : undefined;
  return { data: isLoading ? undefined : last.data, lastData, error, isLoading, reload };
}
