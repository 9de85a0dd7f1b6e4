/** Lets vacuum commit on a full disk, which it must do before it frees most files. */
import type { Catalog } from "../../catalog/catalog.js";
import { SCRIPT_KEY } from "../../catalog/layout.js";
import { SpoolhouseError } from "../../errors.js";
import { type StoredObject, StoreFull } from "../../store/store.js";

/**
 * Runs `work`, and frees more room each time that it finds the disk full. The index's script is
 * deleted first, and is put back afterwards. Then the files that `spendable` lists are deleted,
 * twice as many each time.
 */
export async function makingRoom<T>(
  { store, runtime }: Catalog,
  work: () => Promise<T>,
  spendable: () => Promise<StoredObject[]>,
): Promise<{ result: T; deleted: StoredObject[] }> {
  const deleted: StoredObject[] = [];
  let script: Uint8Array | undefined;
  try {
    for (let attempt = 0; ; attempt++) {
      try {
        return { result: await work(), deleted };
      } catch (error) {
        if (!(error instanceof StoreFull)) throw error;
        if (attempt === 0) {
          script = await store.get(SCRIPT_KEY);
          await store.delete([SCRIPT_KEY]);
          continue;
        }
        const next = (await spendable()).slice(0, 2 ** attempt);
        if (next.length === 0) throw nothingToFree(error);
        await store.delete(next.map(({ key }) => key));
        for (const object of next) deleted.push(object);
      }
    }
  } finally {
    if (script) {
      await store.create(SCRIPT_KEY, script).catch(() => {
        runtime.warn(`There is no room for ${SCRIPT_KEY}. The next commit writes it again.`);
      });
    }
  }
}

function nothingToFree(cause: StoreFull): SpoolhouseError {
  const advice = "Vacuum has nothing that it can free first; a shorter --keep may give it some.";
  return new SpoolhouseError("unavailable", `${cause.message} ${advice}`, { cause });
}
