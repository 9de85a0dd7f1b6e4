/** Checks the parts of an index in a folder, which DuckDB then reads in place. */
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { PartEntry } from "../../encode/summary.js";
import { messageOf, SpoolhouseError } from "../../errors.js";
import type { Store } from "../../store/store.js";
import { checkWhole, damagedPart } from "./damage.js";

/** A disk can change bytes without changing a file's times, so no check is trusted for ever. */
const TRUSTED_MS = 3_600_000;
/** A file that was written this recently could be written again without its times changing. */
const SETTLING_MS = 50;

/** By path: what was found sound, or is being checked. It is emptied when it has grown old. */
let checks = new Map<string, { identity: string; done: Promise<void> }>();
let since = performance.now();

const failureToRead = (path: string) => (cause: NodeJS.ErrnoException) => {
  if (cause.code === "ENOENT" || cause.code === "ENOTDIR") throw damagedPart(path, "is missing");
  throw new SpoolhouseError("unavailable", `Cannot read ${path} (${messageOf(cause)}).`, { cause });
};

function checkOnce(path: string, identity: string, check: () => Promise<void>): Promise<void> {
  if (performance.now() - since > TRUSTED_MS) [checks, since] = [new Map(), performance.now()];
  if (checks.get(path)?.identity !== identity) {
    const done = check();
    checks.set(path, { identity, done });
    done.catch(() => checks.delete(path));
  }
  return checks.get(path)!.done;
}

/** Returns the path of the part, once it is found to be as the log says. */
export async function checkedPath({ location }: Store, part: PartEntry): Promise<string> {
  const path = join(location, part.file);
  const { ino, size, ctimeMs } = await stat(path).catch(failureToRead(path));
  const check = async () => checkWhole(path, await readFile(path).catch(failureToRead(path)), part);
  if (Math.abs(Date.now() - ctimeMs) < SETTLING_MS) await check();
  else await checkOnce(path, `${part.sha256} ${ino} ${size} ${ctimeMs}`, check);
  return path;
}
