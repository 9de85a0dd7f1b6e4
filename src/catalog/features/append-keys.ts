/** A writer that did not know these would miss keys, and so repeat batches. */
import type { Feature } from "./feature.js";

export const keyTables: Feature = { neededTo: "write", title: "A table of append keys" };

export const sharedCommits: Feature = { neededTo: "write", title: "A commit with several keys" };
