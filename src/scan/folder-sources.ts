/** A marker shows only that a folder may be a source. Otherwise its files are sources of their own. */
import type { Archive, ListedSource, Page } from "./archive.js";
import type { ScanPool } from "./scan-pool.js";
import { isInShard, type Shard } from "./shard.js";
import { targetOf } from "./target.js";

export type FolderPage = Page & { folder: ListedSource };

/** For each page: whether its folder is a source, or undefined if a scanner must say. */
export type Recall = (pages: FolderPage[]) => Promise<(boolean | undefined)[]>;

const HELD_FILES = 20_000;

/** The pages, with each folder source in the place of its files. */
export async function* withFolderSources(
  pages: AsyncIterable<Page>,
  context: { archive: Archive; pool: ScanPool; shard?: Shard; recall?: Recall },
): AsyncIterable<Page> {
  const { archive, pool, shard, recall } = context;
  let held: FolderPage[] = [];
  let heldFiles = 0;

  async function* settle(): AsyncIterable<Page> {
    const recalled = (await recall?.(held)) ?? [];
    const sources = new Set(held.filter((_, at) => recalled[at]));
    const doubtful = held.filter((_, at) => recalled[at] === undefined);
    for await (const chunk of pool.scan([doubtful], ({ folder }) => targetOf(archive, folder))) {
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
      if (heldFiles >= HELD_FILES) yield* settle();
    }
  }
  if (held.length > 0) yield* settle();
}
