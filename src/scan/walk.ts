import { isUtf8 } from "node:buffer";
import { type Dirent, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { messageOf, SpoolhouseError } from "../errors.js";
import { childPath, ROOT, type Scope, type Unreadable } from "./archive.js";

/** The regular files directly in one folder. */
export interface WalkedFolder {
  path: string;
  names: string[];
  unreadable: Unreadable[];
}

type Entry = Pick<Dirent | Stats, "isFile" | "isDirectory" | "isSymbolicLink">;

interface Visit {
  path: string;
  /** The real path of this folder, then those of the folders above it. */
  ancestors: string[];
  /** The folder names between this folder and the scope's `under`. */
  namesToScope: string[];
}

/** Where a path really is, or the path itself if nothing is there. */
export function realLocation(location: string): string {
  try {
    return realpathSync.native(location);
  } catch {
    return location;
  }
}

const isWithin = (path: string, folder: string) => join(path, sep).startsWith(join(folder, sep));

/** Each folder comes before those in it. Memory grows only with the largest folder. */
export function* walk(root: string, { under, index }: Scope): Generator<WalkedFolder> {
  const realRoot = realLocation(root);
  const realIndex = index && realLocation(index);

  /** Following a link within the archive would index its target twice, and one to a parent would loop. */
  function isWorthFollowing(target: string, ancestors: string[]): boolean {
    const isListedElsewhere =
      isWithin(target, realRoot) && !`${sep}${relative(realRoot, target)}`.includes(`${sep}.`);
    if (isListedElsewhere || (realIndex && isWithin(target, realIndex))) return false;
    return !ancestors.some((folder) => isWithin(folder, target));
  }

  function* visit({ path, ancestors, namesToScope }: Visit): Generator<WalkedFolder> {
    const here = ancestors[0]!;
    const folder: WalkedFolder = { path, names: [], unreadable: [] };
    const children: Visit[] = [];

    function add(name: string, entry: Entry, target?: string): void {
      if (entry.isFile()) folder.names.push(name);
      else if (entry.isDirectory()) {
        const real = target ?? join(here, name);
        if (real === realIndex) return;
        const child = childPath(path, name);
        children.push({
          path: child,
          ancestors: [real, ...ancestors],
          namesToScope: namesToScope.slice(1),
        });
      } else if (entry.isSymbolicLink()) follow(name);
    }

    function follow(name: string): void {
      try {
        const target = realpathSync.native(join(here, name));
        if (isWorthFollowing(target, ancestors)) add(name, statSync(target), target);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ELOOP") return;
        // Its target may be on a disk that is not mounted.
        markUnreadable(name, `the link cannot be followed (${messageOf(error)})`);
      }
    }

    function markUnreadable(name: string, reason: string): void {
      folder.unreadable.push({ path: childPath(path, name), reason });
    }

    try {
      if (namesToScope[0] === undefined) {
        const { entries, undecodable } = readFolder(here);
        for (const entry of entries) if (!entry.name.startsWith(".")) add(entry.name, entry);
        for (const name of undecodable)
          markUnreadable(name, "its name is not valid UTF-8; rename it");
      } else {
        const entry = lstatSync(join(here, namesToScope[0]), { throwIfNoEntry: false });
        if (entry) add(namesToScope[0], entry);
        if (namesToScope.length > 1) folder.names = [];
      }
    } catch (cause) {
      const reason = messageOf(cause);
      if (path === ROOT) {
        throw new SpoolhouseError("unavailable", `Cannot read ${root} (${reason}).`, { cause });
      }
      folder.unreadable.push({ path, reason });
    }
    yield folder;
    for (const child of children) yield* visit(child);
  }

  yield* visit({ path: ROOT, ancestors: [realRoot], namesToScope: under?.split("/") ?? [] });
}

/** Node puts U+FFFD for the bytes of a name that it cannot decode, and then cannot open the file. */
function readFolder(folder: string): { entries: Dirent[]; undecodable: string[] } {
  const entries = readdirSync(folder, { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes("\uFFFD"))) return { entries, undecodable: [] };
  const raw = readdirSync(folder, { encoding: "buffer" });
  const valid = new Set(raw.filter((name) => isUtf8(name)).map(String));
  return {
    entries: entries.filter(({ name }) => valid.delete(name)),
    undecodable: raw.filter((name) => !isUtf8(name)).map(String),
  };
}
