/** Entries that each stand for many parts. See spec/manifests.md. */
import type { Feature } from "./feature.js";

export const manifests: Feature = { neededTo: "read" };
