import type { Query } from "../read/query.js";
import { type ChunkOptions, type ChunkPlan, planChunks } from "./chunk.js";
import { planWindows, type WindowChunkOptions } from "./window-plan.js";

/** Pieces are the windows of a catalogue if there is one, and else are cut from the sessions. */
export function planPieces(
  query: Query,
  options: ChunkOptions & Partial<WindowChunkOptions>,
): Promise<ChunkPlan> {
  const { windows } = options;
  return windows ? planWindows(query, { ...options, windows }) : planChunks(query, options);
}
