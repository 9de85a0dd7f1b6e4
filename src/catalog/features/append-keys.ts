/** A writer that did not know these would miss keys, and so repeat batches. */
import type { Feature } from "./feature.js";

export const keyTables: Feature = { neededTo: "write" };

export const sharedCommits: Feature = { neededTo: "write" };
