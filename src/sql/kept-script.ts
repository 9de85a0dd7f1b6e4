import type { Catalog } from "../catalog/catalog.js";
import { SCRIPT_KEY } from "../catalog/layout.js";
import { upload } from "../catalog/upload.js";
import { messageOf } from "../errors.js";
import { duckdbScript } from "./script.js";

/** Writes the index's `init.sql`, in place of any older one. */
export async function keepScript({ store, runtime, lastSeen }: Catalog): Promise<void> {
  const script = duckdbScript({ location: store.location, id: lastSeen.format.indexId });
  try {
    await store.delete([SCRIPT_KEY]);
    await upload(store, runtime, SCRIPT_KEY, Buffer.from(script));
  } catch (cause) {
    const advice = "`spoolhouse sql --init` prints it.";
    throw new Error(`Its ${SCRIPT_KEY} could not be written; ${advice} ${messageOf(cause)}`, {
      cause,
    });
  }
}
