/** DuckDB may read a flipped bit as a value, so a part meets its checksum before any query reads it. */
import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { isRemote, type Store } from "../store/store.js";
import { quoted } from "../wording.js";
import { type PartFile, partsNamedIn, partUrl, type Sql, scansOf, textOf } from "./sql.js";

/** A disk can change bytes without changing a file's times, so no check is trusted for ever. */
const TRUSTED_MS = 3_600_000;
/** A file written this lately could be written again, and keep the same times. */
const SETTLING_MS = 50;
const CHECKS_AT_ONCE = 3;

/** By path: what was found sound, or is being checked. It is emptied when it has grown old. */
let checks = new Map<string, { identity: string; done: Promise<void> }>();
let since = performance.now();

function damage(path: string, fault: string): SpoolhouseError {
  const advice = "`spoolhouse verify` lists all damage, and says how to repair it.";
  return new SpoolhouseError("damaged", `A part cannot be read: ${path} ${fault}. ${advice}`);
}

const failureToRead = (path: string) => (cause: NodeJS.ErrnoException) => {
  if (cause.code === "ENOENT" || cause.code === "ENOTDIR") throw damage(path, "is missing");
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

function compare(path: string, bytes: Uint8Array | undefined, { sha256 }: PartFile): void {
  if (!bytes) throw damage(path, "is missing");
  if (createHash("sha256").update(bytes).digest("hex") === sha256) return;
  throw damage(path, "does not match its checksum");
}

async function checkFile({ location }: Store, part: PartFile): Promise<void> {
  const path = join(location, part.file);
  const { ino, size, ctimeMs } = await stat(path).catch(failureToRead(path));
  const check = async () => compare(path, await readFile(path).catch(failureToRead(path)), part);
  if (Math.abs(Date.now() - ctimeMs) < SETTLING_MS) return check();
  return checkOnce(path, `${part.sha256} ${ino} ${size} ${ctimeMs}`, check);
}

function checkObject(store: Store, part: PartFile): Promise<void> {
  const url = `${store.location}/${part.file}`;
  return checkOnce(url, part.sha256, async () => compare(url, await store.get(part.file), part));
}

/** A check downloads a whole part, of which a query would fetch only some columns. */
function checksRemoteParts(): boolean {
  const choice = process.env.SPOOLHOUSE_CHECKSUMS || "local";
  if (choice === "local" || choice === "always") return choice === "always";
  throw invalidInput(`SPOOLHOUSE_CHECKSUMS must be local or always, not ${quoted(choice)}.`);
}

/** Throws "damaged" unless the parts are as the log says. Most remote parts are taken on trust. */
export async function checkParts(store: Store, parts: readonly PartFile[]): Promise<void> {
  if (!checksRemoteParts() && isRemote(store.location)) return;
  const check = isRemote(store.location) ? checkObject : checkFile;
  const queue = parts.values();
  const work = async () => {
    for (const part of queue) await check(store, part);
  };
  await Promise.all(Array.from({ length: CHECKS_AT_ONCE }, work));
}

/** Checks the parts that a query reads, and gives its text. */
export async function checkedText(stores: readonly Store[], sql: Sql): Promise<string> {
  await checkPartsIn(
    stores,
    textOf(sql, () => []),
  );
  for (const { store, parts } of scansOf(sql)) await checkParts(store, parts);
  return textOf(sql, ({ store, parts }) => parts.map(({ file }) => partUrl(store, file)));
}

export async function checkPartsIn(stores: readonly Store[], sql: string): Promise<void> {
  for (const store of stores) await checkParts(store, partsNamedIn(sql, store));
}
