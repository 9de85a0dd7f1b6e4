/** Where a chain of steps may start. */

import { type Index, openIndex } from "../api/index.js";
import type { Selection } from "../api/selection.js";
import type {
  ListedOptions,
  ListedPiece,
  PipedDerivation,
  ReaderFor,
  SpoolOptions,
} from "../api/spool-plan.js";
import type { PatchRecord } from "../api/types.js";
import { SpoolhouseError } from "../errors.js";

const open = new Map<string, Promise<Index>>();

/** Each call says how to open its index, so a new process can take over from one that died. */
function index(handle: string, ...how: Parameters<typeof openIndex>): Promise<Index> {
  if (!open.has(handle)) {
    const opening = openIndex(...how);
    open.set(handle, opening);
    opening.catch(() => open.delete(handle));
  }
  return open.get(handle)!;
}

const derivations = new Map<string, PipedDerivation>();

/** Gives the pause between passes, if it is to watch. */
async function openDerivation(handle: string, ...how: Parameters<typeof PipedDerivation.open>) {
  const derivation = await (await import("../api/spool-plan.js")).PipedDerivation.open(...how);
  derivations.set(handle, derivation);
  return derivation.pauseMs;
}

function derivation(handle: string): PipedDerivation {
  const known = derivations.get(handle);
  if (known) return known;
  // It is not "unavailable", since a watcher would then try for ever.
  throw new SpoolhouseError("unsupported", "Node ended while it was deriving. Run `derive` again.");
}

export function release(handle: string): void {
  derivations.delete(handle);
  open
    .get(handle)
    ?.then((opened) => opened.close())
    .catch(() => {});
  open.delete(handle);
}

const RECORDS_A_GROUP = 1024;

/** Sending each record by itself would spend most of the time on messages. */
async function* recordGroups(selection: Selection): AsyncIterable<PatchRecord[]> {
  let group: PatchRecord[] = [];
  for await (const record of selection) {
    if (group.push(record) < RECORDS_A_GROUP) continue;
    yield group;
    group = [];
  }
  yield group;
}

const readerFor: ReaderFor = async (access) => (await import("./samples.js")).readerFor(access);

export const library = {
  index,
  openDerivation,
  derivation,
  recordGroups,
  spoolPlan: async (selection: Selection, options: SpoolOptions) =>
    new (await import("../api/spool-plan.js")).SpoolPlan(selection, options, readerFor),
  listedPlan: async (pieces: ListedPiece[], options: ListedOptions) =>
    (await import("../api/spool-plan.js")).listedPlan(pieces, options, readerFor),
};
