import { posix } from "node:path";
import type { Store } from "../../store/store.js";
import {
  type Archive,
  childPath,
  folderPage,
  isHidden,
  type ListedSource,
  type Page,
  ROOT,
  type Scope,
} from "../archive.js";
import { MARKERS } from "../format-lists.js";
import { isInShard } from "../shard.js";

const PAGE_FILES = 1000;

/** One flat listing serves the whole archive, however many folders it has. */
export class S3Archive implements Archive {
  readonly root: string;
  readonly #store: Store;

  constructor(store: Store) {
    this.root = store.location;
    this.#store = store;
  }

  async *list(scope: Scope): AsyncIterable<Page> {
    // The folders that the listing is now in: for one that holds a marker, its files so far.
    const open = new Map<string, ListedSource[] | undefined>();
    for await (const listed of this.#pages(scope)) {
      const last = listed.length === PAGE_FILES ? listed.at(-1)!.path : undefined;
      const continues = (folder: string) => last?.startsWith(folder === ROOT ? "" : `${folder}/`);
      const paths = new Set(listed.map((file) => file.path));
      const files: ListedSource[] = [];
      for (const file of listed) {
        const folder = posix.dirname(file.path);
        if (!open.has(folder)) {
          const markers = MARKERS.map((marker) => childPath(folder, marker));
          const marked =
            markers.some((marker) => paths.has(marker)) ||
            (continues(folder) && file.path !== scope.under && (await this.#holdsAny(markers)));
          open.set(folder, marked ? [] : undefined);
        }
        const siblings = open.get(folder);
        if (siblings) siblings.push(file);
        else if (isInShard(file.path, scope.shard)) files.push(file);
      }
      yield { files };
      for (const [folder, siblings] of open) {
        if (continues(folder)) continue;
        open.delete(folder);
        if (siblings) yield folderPage(folder, siblings);
      }
    }
  }

  async close(): Promise<void> {
    this.#store.close();
  }

  /** Only the last page is short. */
  async *#pages({ under, index }: Scope): AsyncIterable<ListedSource[]> {
    const named = under && (await this.#find(under));
    const prefix = under ? `${under}/` : "";
    let page = named ? [named] : [];
    for await (const { key, size, mtimeNs } of this.#store.list(prefix)) {
      // A key with a leading slash would pass for an absolute path.
      if (isHidden(key.slice(prefix.length)) || key.startsWith("/")) continue;
      if (index?.startsWith(`${this.root}/`) && `${this.root}/${key}`.startsWith(`${index}/`))
        continue;
      if (page.push({ path: key, size, mtimeNs }) === PAGE_FILES) {
        yield page;
        page = [];
      }
    }
    yield page;
  }

  async #holdsAny(paths: string[]): Promise<boolean> {
    return (await Promise.all(paths.map((path) => this.#find(path)))).some(Boolean);
  }

  async #find(path: string): Promise<ListedSource | undefined> {
    for await (const { key, size, mtimeNs } of this.#store.list(path, { limit: 1 })) {
      if (key === path) return { path, size, mtimeNs };
    }
    return undefined;
  }
}
