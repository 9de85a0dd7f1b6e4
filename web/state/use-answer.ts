import { useEffect, useState } from "preact/hooks";
import { type ApiError, getJson } from "../api.js";

export interface Answer<T> {
  /** While the next one loads, this is still the last. */
  data: T | undefined;
  error: ApiError | undefined;
  isLoading: boolean;
  reload(): void;
}

/** Asks again when the URL changes, and hangs up on the old request, which cancels its query. */
export function useAnswer<T>(
  url: string,
  load: (url: string, signal: AbortSignal) => Promise<T> = getJson,
): Answer<T> {
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ asked?: string; data?: T; error?: ApiError }>({});
  const asked = `${attempt} ${url}`;
  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: { data: T } | { error: ApiError }): void => {
      if (!controller.signal.aborted) setLast({ asked, ...outcome });
    };
    load(url, controller.signal).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => controller.abort();
  }, [asked]);
  const isLoading = last.asked !== asked;
  const reload = (): void => setAttempt((count) => count + 1);
  return { data: last.data, error: isLoading ? undefined : last.error, isLoading, reload };
}
