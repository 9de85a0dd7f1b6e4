import type { Catalog } from "../catalog/catalog.js";
import { SCRIPT_KEY } from "../catalog/layout.js";
import { readRecord } from "../catalog/log/log.js";
import { retryWrite } from "../catalog/log/upload.js";
import { messageOf } from "../errors.js";
import { duckdbScript, isPortable } from "./script.js";

/** Writes the index's `init.sql` if it is missing, outdated, or names another place. */
export async function keepScript({ store, log, runtime, lastSeen }: Catalog): Promise<void> {
  try {
    const kept = Buffer.from((await store.get(SCRIPT_KEY)) ?? []).toString();
    const id = lastSeen.format.indexId ?? (await readRecord(log, 0)).id;
    // A publisher chose the portable one so that it would give no path away.
    const script = duckdbScript(isPortable(kept) ? {} : { location: store.location, id });
    if (script === kept) return;
    await retryWrite(runtime, () => store.replace(SCRIPT_KEY, Buffer.from(script)));
  } catch (cause) {
    const advice = "`spoolhouse sql --init` prints it.";
    throw new Error(`Its ${SCRIPT_KEY} could not be written; ${advice} ${messageOf(cause)}`, {
      cause,
    });
  }
}
