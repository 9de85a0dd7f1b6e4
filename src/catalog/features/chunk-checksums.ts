import type { Feature } from "./feature.js";

/** A reader may check a part whole instead. A writer that did not know them would drop them at a checkpoint. */
export const chunkChecksums: Feature = { neededTo: "write" };

/** A smaller part is fetched whole, which takes no longer than two requests for pieces of it. */
export const LEAST_BYTES_WITH_TAIL = 64 * 1024;
