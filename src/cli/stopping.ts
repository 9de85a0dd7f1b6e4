import { removeTemporaries } from "../host/temporary.js";

let stopper: AbortController | undefined;

/** Aborts at the first Ctrl-C or SIGTERM. A second ends the process at once. */
export function stopSignal(): AbortSignal {
  stopper ??= new AbortController();
  return stopper.signal;
}

export function handleSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const handle = (): void => {
      if (signal !== "SIGHUP" && stopper?.signal.aborted === false) {
        stopper.abort();
        return;
      }
      removeTemporaries();
      // Die of the signal, and do not just exit, so that a shell's loop stops too.
      process.off(signal, handle).kill(process.pid, signal);
    };
    process.on(signal, handle);
  }
}
