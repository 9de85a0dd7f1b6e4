/**
 * A folder that holds a marker file, such as `metadata.xml`, may be one source. Only a scanner can
 * tell. If it is not, its files are sources of their own.
 */
import type { Archive, ListedSource, Page } from "./archive.js";
import type { ScanPool } from "./scan-pool.js";
import { isInShard, type Shard } from "./shard.js";
import { targetOf } from "./target.js";

export type FolderPage = Page & { folder: ListedSource };

/** What the index already knows of each folder: whether it is a source, or undefined if unknown. */
export type Recall = (pages: FolderPage[]) => Promise<(boolean | undefined)[]>;

const HELD_FILES = 20_000;

/** The pages, with each folder source in the place of its files. */
export async function* withFolderSources(
  pages: Iterable<Page> | AsyncIterable<Page>,
  context: { archive: Archive; pool: ScanPool; shard?: Shard; recall?: Recall },
): AsyncIterable<Page> {
  const { archive, pool, shard, recall } = context;
  let held: FolderPage[] = [];
  let heldFiles = 0;

  async function* decideHeld(): AsyncIterable<Page> {
    const recalled = (await recall?.(held)) ?? [];
    const sources = new Set(held.filter((_, at) => recalled[at]));
    const undecided = held.filter((_, at) => recalled[at] === undefined);
    for await (const chunk of pool.scan([undecided], ({ folder }) => targetOf(archive, folder))) {
      for (const [page, { status }] of chunk) if (status !== "unknown") sources.add(page);
    }
    const files = held.flatMap((page) => (sources.has(page) ? page.folder : page.files));
    yield {
      files: files.filter((file) => isInShard(file.path, shard)),
      unreadable: held.flatMap((page) => page.unreadable ?? []),
    };
    held = [];
    heldFiles = 0;
  }

  for await (const page of pages) {
    if (!page.folder) yield page;
    else {
      held.push(page as FolderPage);
      heldFiles += page.files.length;
      if (heldFiles >= HELD_FILES) yield* decideHeld();
    }
  }
  if (held.length > 0) yield* decideHeld();
}
