import type { Catalog } from "../catalog/catalog.js";
import { isCutOff, type Snapshot } from "../catalog/snapshot.js";
import type { EncodedPart, PartEntry } from "../encode/summary.js";
import { SpoolhouseError } from "../errors.js";
import type { RowEdit } from "./rewrite.js";

/** A batch up to this size stays in memory, to be stored again if a vacuum overtakes it. */
const HELD_BYTES = 16 * 2 ** 20;

/** The parts of a batch that are stored, but not yet committed. */
export class StagedParts {
  readonly #catalog: Catalog;
  /** Each with its bytes, if they are held. */
  readonly #parts = new Map<PartEntry, EncodedPart | undefined>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  get entries(): PartEntry[] {
    return [...this.#parts.keys()];
  }

  async add(part: EncodedPart): Promise<void> {
    const bytes = this.entries.reduce((sum, entry) => sum + entry.bytes, part.bytes.length);
    this.#parts.set(await this.#catalog.storePart(part), bytes <= HELD_BYTES ? part : undefined);
  }

  /** Only before a commit has been tried, when nothing can refer to them. */
  async discard(): Promise<void> {
    // If this fails, vacuum deletes them.
    await this.#catalog.store.delete(this.entries.map(({ file }) => file)).catch(() => {});
  }

  /** Stores again, under a new name, each part that vacuum may have deleted. */
  async replaceCutOff(snapshot: Snapshot): Promise<void> {
    for (const [entry, held] of [...this.#parts]) {
      if (!isCutOff(entry.file, snapshot)) continue;
      if (!held) {
        throw new SpoolhouseError(
          "conflict",
          "A vacuum took this batch's parts for leftovers. Nothing was changed; try again, " +
            "and give vacuum a --keep that is longer than the slowest batch.",
        );
      }
      await this.#replace(entry, [held]);
    }
  }

  async edit(entry: PartEntry, edit: RowEdit): Promise<void> {
    const { rewritePart } = await import("./rewrite.js");
    const parts = await rewritePart(this.#catalog.store, entry, edit);
    if (parts) await this.#replace(entry, parts);
  }

  async #replace(entry: PartEntry, parts: readonly EncodedPart[]): Promise<void> {
    const stored: [PartEntry, EncodedPart | undefined][] = [];
    const isHeld = this.#parts.get(entry) !== undefined;
    for (const part of parts)
      stored.push([await this.#catalog.storePart(part), isHeld ? part : undefined]);
    this.#parts.delete(entry);
    for (const [added, held] of stored) this.#parts.set(added, held);
  }
}

/** The names of the sets that a part's rows are in. */
export const setsOf = (part: PartEntry) =>
  part.columns.find((column) => column.name === "set")?.units ?? [];

export function countPatches(parts: readonly PartEntry[]): number {
  const patchesOf = ({ columns, counts }: PartEntry) =>
    counts[columns.findIndex((column) => column.name === "source_patch_id")] ?? 0;
  return parts.reduce((sum, part) => sum + patchesOf(part), 0);
}
