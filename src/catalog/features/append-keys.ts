/** A writer that did not know this feature would miss some append keys, and so commit a batch twice. */
import type { Feature } from "./feature.js";

export const keyTables: Feature = { neededTo: "write" };

export const sharedCommits: Feature = { neededTo: "write" };
