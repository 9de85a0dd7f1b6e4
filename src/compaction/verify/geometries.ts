/** Checks the objects of the geometries that some readable snapshot has. See spec/geometry.md. */
import { geometriesOf } from "../../catalog/features/geometries.js";
import { isRetained, type Snapshot } from "../../catalog/snapshot.js";
import { messageOf } from "../../errors.js";
import { decodeTable } from "../../geometry/stored.js";
import type { Store } from "../../store/store.js";
import { faultInBytes } from "./checksums.js";
import type { Damage } from "./log.js";

export const neededGeometries = (latest: Snapshot) =>
  geometriesOf(latest).filter(
    ({ made, reverted }) =>
      !reverted ||
      isRetained(reverted.version - 1, latest) ||
      [...latest.tags.values()].some((tag) => made.version <= tag && tag < reverted.version),
  );

export async function damageInGeometries(store: Store, latest: Snapshot): Promise<Damage[]> {
  const damage: Damage[] = [];
  for (const { id, definition } of neededGeometries(latest)) {
    const { table, document } = definition;
    const faultInTable = async () =>
      decodeTable((await store.get(table.file))!, definition).then(
        () => undefined,
        (error) => `is not a geometry's table: ${messageOf(error)}`,
      );
    const faults = [
      [table, (await faultInBytes(store, table)) ?? (await faultInTable())],
      [document, document && (await faultInBytes(store, document))],
    ] as const;
    for (const [object, fault] of faults) {
      if (fault)
        damage.push({
          file: object!.file,
          fault: `${fault} (geometry ${id}: revert it, and set it again)`,
        });
    }
  }
  return damage;
}
