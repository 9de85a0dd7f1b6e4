/** Holds the page on one commit, and watches the server for newer ones and for trouble. */
import { useEffect, useState } from "preact/hooks";
import type { Pin } from "../../src/serve/routes/views.js";
import { type ApiError, connection, getJson, urlOf } from "../api.js";
import { pinParams } from "./view.js";

const POLL_MS = { up: 5000, down: 2000 };
const PATIENCE_MS = 15_000;

export interface Pinned {
  /** It outlasts an error, so that an outage leaves the view on screen. */
  pin?: Pin | undefined;
  error?: ApiError | undefined;
  /** The commit that the page was on is gone, so the page has moved. */
  hasMoved?: boolean | undefined;
}

/** A page that shows no patches has nothing to hold still, and so need not wait to be asked. */
const isBlank = async (pin: Pin): Promise<boolean> =>
  (await getJson<{ count: number }>(urlOf("count", pinParams(pin)))).count === 0;

async function follow({ pin, hasMoved }: Pinned, asOf: string | undefined): Promise<Pinned> {
  const url = urlOf("snapshot", pin ? pinParams(pin) : { as_of: asOf });
  try {
    const found = await getJson<Pin>(url, AbortSignal.timeout(PATIENCE_MS));
    const hasNews = asOf === undefined && pin && found.latest_version > pin.latest_version;
    return hasNews && (await isBlank(found))
      ? follow({ hasMoved }, asOf)
      : { pin: found, hasMoved };
  } catch (error) {
    if ((error as ApiError).status === 409) return follow({ hasMoved: true }, asOf);
    return { pin, error: error as ApiError, hasMoved };
  }
}

/** `refresh` looks up `asOf` afresh, and so goes to the latest version if there is none. */
export function usePin(asOf: string | undefined): Pinned & { refresh(): void } {
  const [shown, setShown] = useState<Pinned>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const ended = new AbortController();
    let pinned: Pinned = {};
    let timer: number | undefined;
    let isChecking = false;
    // A failed request starts a check. If that check retried the request, they would never rest.
    const check = async ({ retries }: { retries: boolean }): Promise<void> => {
      if (isChecking) return;
      clearTimeout(timer);
      isChecking = true;
      pinned = await follow(pinned, asOf);
      isChecking = false;
      if (ended.signal.aborted) return;
      const { pin, error } = pinned;
      setShown((before) => ({ ...pinned, pin: pin ?? before.pin }));
      if (retries && !error) connection.dispatchEvent(new Event("up"));
      timer = setTimeout(poll, error ? POLL_MS.down : POLL_MS.up);
    };
    const poll = (): unknown => document.hidden || check({ retries: true });
    connection.addEventListener("failure", () => check({ retries: false }), ended);
    document.addEventListener("visibilitychange", poll, ended);
    addEventListener("focus", poll, ended);
    void check({ retries: true });
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [asOf, attempt]);
  return { ...shown, refresh: () => setAttempt((count) => count + 1) };
}
