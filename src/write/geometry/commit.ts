/** Records a geometry, or reverts one. No part is rewritten. */
import type { Catalog } from "../../catalog/catalog.js";
import {
  type GeometryDefinition,
  geometriesInForce,
  geometriesOf,
} from "../../catalog/features/geometries.js";
import { sha256 } from "../../catalog/log/document.js";
import { isCutOff, type Snapshot } from "../../catalog/snapshot.js";
import { lastingSelectors } from "../../corrections/rule.js";
import { invalidInput } from "../../errors.js";
import { Cable } from "../../geometry/cable.js";
import type { PlaceSource } from "../../geometry/read/file.js";
import { encodeTable, MAX_OBJECT_BYTES } from "../../geometry/stored.js";
import { columnNames, type GeometryTable, MAX_COLUMNS } from "../../geometry/table.js";
import { resolveQuery } from "../../read/pin-query.js";
import { countWhere } from "../../read/places/listings.js";
import { GeometryRules, hasCoord } from "../../read/places/rules.js";
import type { Query, Resolved } from "../../read/query.js";
import { matchLeniently } from "../../read/selectors/compile.js";
import { parseSelector } from "../../read/selectors/parse.js";
import { counted, formatBytes } from "../../wording.js";
import { checkPlainQuery } from "../correct.js";
import { checkNote } from "../sets.js";
import { type GeometryFileOptions, newTable } from "./table.js";

export interface GeometryOptions extends GeometryFileOptions {
  /** Why, for the record. */
  reason?: string | undefined;
}

export interface RevertGeometryResult {
  id: number;
  /** The new version; the latest if nothing was committed. */
  version: number;
  /** It had been done already, so nothing was committed. */
  skipped: boolean;
}

export interface GeometryResult extends RevertGeometryResult {
  /** The indexed patches that now have it. */
  patches: number;
  rows: number;
  /** `distance`, or `channel` for patches that have no distances. */
  along: string;
  /** Where its first row lies. @float */
  start: number;
  /** Where its last row lies. @float */
  end: number;
  columns: string[];
}

const EVERY_PATCH = parseSelector("source_path=*");

/** How many patches have it, with a warning if it places none of their channels. */
async function countPlaced(
  resolved: Resolved,
  { along, at }: GeometryTable,
  { onWarning }: GeometryOptions,
) {
  const patches = await countWhere(resolved, hasCoord(along));
  const [start, end] = [at[0]!, at.at(-1)!];
  const range = parseSelector(`coord.${along}=${start}..${end}`);
  if (patches === 0) {
    onWarning?.(`No patch with a ${along} matches now, but the geometry holds for those to come.`);
  } else if ((await countWhere(resolved, await matchLeniently([range], resolved.names))) === 0) {
    onWarning?.(
      `No matching patch has a channel from ${along} ${start} to ${end}. Check the table's units.`,
    );
  }
  return patches;
}

/** The id of a geometry that is the same as this, unless a later one may have taken its patches. */
async function stillApplying(
  snapshot: Snapshot,
  { names }: Resolved,
  selectors: readonly string[],
  digests: (string | undefined)[],
): Promise<number | undefined> {
  const rules = await GeometryRules.of(geometriesInForce(snapshot), names);
  const spelt = (list: readonly string[]) => JSON.stringify(list.toSorted());
  const same = rules.all.findLast(
    ({ record: { definition } }) =>
      spelt(definition.selectors) === spelt(selectors) &&
      definition.table.sha256 === digests[0] &&
      definition.document?.sha256 === digests[1],
  );
  return same && rules.rivalsOf(same).length === 0 ? same.record.id : undefined;
}

export async function setGeometry(
  given: Query,
  source: PlaceSource,
  options: GeometryOptions = {},
): Promise<GeometryResult> {
  const query = {
    ...given,
    selectors: given.selectors.length > 0 ? given.selectors : [EVERY_PATCH],
  };
  const { reason } = options;
  checkPlainQuery(query, "A geometry");
  checkNote("The reason", reason);
  const catalog = query.catalogs[0]!;
  const start = await catalog.snapshot();
  const spelt = await lastingSelectors("A geometry", query.selectors, start, catalog.runtime.now());
  // With no selectors every patch has it, and no test of paths is needed.
  const selectors = given.selectors.length > 0 ? spelt : [];
  const resolved = await resolveQuery({
    ...query,
    snapshot: start,
    selectors: start.parts.length > 0 ? given.selectors : [],
  });
  const { table, document } = await newTable(
    source,
    { index: resolved.perIndex[0]!, selectors: given.selectors },
    options,
  );
  const columns = columnNames(table);
  const objects = [await encodeTable(table), document && Buffer.from(JSON.stringify(document))];
  if (
    columns.length > MAX_COLUMNS ||
    objects.some((bytes) => bytes && bytes.length > MAX_OBJECT_BYTES)
  ) {
    throw invalidInput(
      `A geometry may have at most ${counted(MAX_COLUMNS, "column")} and ${formatBytes(MAX_OBJECT_BYTES)}.`,
    );
  }
  const patches = await countPlaced(resolved, table, options);
  const { along, at } = table;
  const about = {
    selectors,
    along,
    rows: at.length,
    columns,
    circle: new Cable(table).track?.circle,
  };

  let definition: GeometryDefinition | undefined;
  const result = { id: 0, skipped: false };
  const { version } = await catalog.commitToOutline(async (snapshot) => {
    const same = await stillApplying(
      snapshot,
      resolved,
      selectors,
      objects.map((bytes) => bytes && sha256(bytes)),
    );
    Object.assign(result, {
      id: same ?? geometriesOf(snapshot).length + 1,
      skipped: same !== undefined,
    });
    if (same !== undefined) return undefined;
    // A vacuum that ran meanwhile may have deleted what an earlier attempt stored.
    if (!definition || isCutOff(definition.table.file, snapshot)) {
      definition = {
        ...about,
        table: await catalog.storeGeometry(objects[0]!, "parquet"),
        document: objects[1] && (await catalog.storeGeometry(objects[1], "json")),
      };
    }
    return {
      operation: "set-geometry",
      reason,
      featureChanges: { geometries: { id: result.id, definition, reason } },
    };
  }, start);
  return {
    ...result,
    version,
    patches,
    rows: at.length,
    along,
    start: at[0]!,
    end: at.at(-1)!,
    columns,
  };
}

export async function revertGeometry(
  catalog: Catalog,
  id: number,
  { reason }: Pick<GeometryOptions, "reason"> = {},
): Promise<RevertGeometryResult> {
  checkNote("The reason", reason);
  let skipped = false;
  const { version } = await catalog.commitToOutline((snapshot) => {
    const all = geometriesOf(snapshot);
    const target = all.find((each) => each.id === id);
    if (!target) {
      throw invalidInput(
        `There is no geometry ${id}. \`spoolhouse geometry list\` shows those that there are.`,
      );
    }
    skipped = target.reverted !== undefined;
    if (skipped) return undefined;
    return { operation: "revert-geometry", reason, featureChanges: { geometries: { id, reason } } };
  });
  return { id, version, skipped };
}
