/** Where a file is that another one names, as a virtual dataset names its sources. */
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, posix, relative, resolve } from "node:path";
import { escapeUrlPath } from "../sources/locations.js";
import type { SourceReader } from "../sources/source-reader.js";
import { isHttpUrl, isRemote } from "../store/store.js";
import type { LinkReply, LinkRequest } from "./jobs.js";

/**
 * In HDF5's order: where the name says, and then beside the file, as after a move. A remote file leads
 * only to its own bucket or server, so never to the reader's disk.
 */
function placesOf({ name, from }: LinkRequest): string[] {
  if (name === ".") return [from];
  const base = name.split(/[/\\]/).at(-1)!;
  if (!isRemote(from)) return [name, base].map((path) => resolve(dirname(from), path));
  const [, origin, own] = /^(\w+:\/\/[^/]+)(.*)$/s.exec(from)!;
  const spell = isHttpUrl(from) ? escapeUrlPath : String;
  const paths = /^([/\\]|\w+:)/.test(name) ? [base] : [name, base];
  return paths.map((path) => origin + posix.resolve(posix.dirname(own!), spell(path)));
}

async function isUnder(location: string, root: string): Promise<boolean> {
  if (isRemote(location) || isRemote(root)) return location.startsWith(root.replace(/\/?$/, "/"));
  const [inner, outer] = await Promise.all(
    [location, root].map((path) => realpath(path).catch(() => resolve(path))),
  );
  const way = relative(outer!, inner!);
  return way.split(/[/\\]/)[0] !== ".." && !isAbsolute(way);
}

/** With no roots, anywhere is allowed. */
export async function isAllowed(location: string, roots?: readonly string[]): Promise<boolean> {
  if (!roots) return true;
  return (await Promise.all(roots.map((root) => isUnder(location, root)))).includes(true);
}

export async function findLinked(
  reader: SourceReader,
  request: LinkRequest,
  roots?: readonly string[],
): Promise<LinkReply> {
  let fault = "that file is missing";
  for (const location of new Set(placesOf(request))) {
    if (!(await isAllowed(location, roots)))
      fault = "that file is outside the folders that may be read";
    else {
      const found = await reader.read(location, []);
      if (found) return { location, size: found.size };
    }
  }
  return { fault };
}
