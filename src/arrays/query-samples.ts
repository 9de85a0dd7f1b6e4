import { setMaxListeners } from "node:events";
import { invalidInput } from "../errors.js";
import type { ChunkOptions, WindowChunkOptions } from "../plans/options.js";
import { planPatches, planPieces } from "../plans/plan.js";
import type { CoordValues } from "../plans/samples.js";
import type { ReadCoord } from "../plans/trims.js";
import { sourceAccess } from "../read/paths.js";
import type { Query } from "../read/query.js";
import { SampleReader } from "../samples/reader.js";
import { isRemote } from "../store/store.js";
import type { LabelledArray } from "./labelled-array.js";
import { streamPieces } from "./read-pieces.js";

/** With none of `chunk`'s options, each patch is one array. */
export interface SampleOptions extends ChunkOptions, Partial<WindowChunkOptions> {
  /** Each window is this many samples long, from its start. */
  samples?: number | undefined;
  /** Gives each window one even array, with this value where samples are missing. */
  fill?: number | undefined;
  /** Only files under these folders or URLs are read. */
  roots?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export async function* querySamples(
  query: Query,
  options: SampleOptions,
): AsyncIterable<LabelledArray> {
  const { fill, roots, signal, ...cutting } = options;
  if (query.catalogs.length > 1)
    throw invalidInput("Samples come from one index at a time. Leave out `also`.");
  if (!cutting.windows && (fill ?? cutting.samples) !== undefined) {
    throw invalidInput("`fill` and `samples` shape the arrays of windows. Give `windows` too.");
  }
  if (fill !== undefined && typeof fill !== "number")
    throw invalidInput("`fill` is a number, such as NaN or 0.");
  const { store } = query.catalogs[0]!;
  const reader = new SampleReader({
    ...sourceAccess(store, { requesterPays: store.isRequesterPays }),
    roots,
  });
  // Reads that are ahead must stop before the reader closes.
  const ended = new AbortController();
  // Each of dozens of reads at once listens to it.
  setMaxListeners(0, ended.signal);
  const stop = () => ended.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", stop);
  const readCoord: ReadCoord = async (patch, name) =>
    (await reader.readCoord(patch, name, ended.signal)) as CoordValues;
  try {
    const groups = Object.values(cutting).every((value) => value === undefined)
      ? planPatches(query, { readCoord })
      : (await planPieces(query, { ...cutting, fill: fill !== undefined, readCoord })).pieces;
    yield* streamPieces(reader, groups, {
      fill,
      signal: ended.signal,
      isRemote: isRemote(store.location),
    });
  } finally {
    signal?.removeEventListener("abort", stop);
    ended.abort();
    await reader.close();
  }
}
