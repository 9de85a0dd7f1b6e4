import type { Catalog } from "../catalog/catalog.js";
import { SCRIPT_KEY } from "../catalog/layout.js";
import { retryWrite } from "../catalog/log/upload.js";
import { messageOf } from "../errors.js";
import { duckdbScript } from "./script.js";

/** Writes the index's `init.sql` if it is missing or outdated. */
export async function keepScript({ store, runtime }: Catalog): Promise<void> {
  try {
    const kept = Buffer.from((await store.get(SCRIPT_KEY)) ?? []).toString();
    // It names no place, so that a copy of the index neither reads the original nor gives its path away.
    const script = duckdbScript({});
    if (script === kept) return;
    await retryWrite(runtime, () => store.replace(SCRIPT_KEY, Buffer.from(script)));
  } catch (cause) {
    const advice = "`spoolhouse sql --init` prints it.";
    throw new Error(`Its ${SCRIPT_KEY} could not be written; ${advice} ${messageOf(cause)}`, {
      cause,
    });
  }
}
