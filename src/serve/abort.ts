import type { FastifyReply } from "fastify";
import { Refusal } from "./refusals.js";

/** Aborts when the client hangs up before it has the whole answer. */
export function hangUpSignal({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => {
    if (!raw.writableFinished) controller.abort(new Refusal(499, "The client hung up."));
  };
  if (raw.destroyed) abort();
  else raw.once("close", abort);
  return controller.signal;
}

/** Stops waiting when the signal aborts, whether or not the work heeds it. */
export function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
