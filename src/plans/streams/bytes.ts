/** How much of a stream fits in so many bytes, going by the sizes of its files. */
import { queryRows } from "../../engine/duckdb.js";
import { relationSql } from "../../engine/relation.js";
import type { FilteredParts } from "../../engine/sorted.js";
import { SQL, sqlName } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { axisKey, extentSql } from "../../sessions/streams/axis.js";
import { type FoundStreams, patchesSql } from "../../sessions/streams/find-streams.js";
import { signatureSql } from "../../sessions/streams/logged-signatures.js";
import { quoted } from "../../wording.js";

interface Weight {
  hash: bigint;
  bytes: number;
  samples: number;
  length: number;
  /** A source whose size, or whose sampling, is not known. */
  unknown: string | null;
}

const VALUE_COUNT = "coalesce(list_product(shape::JSON::DOUBLE[]), 1)";

/** A source's bytes are shared among all its patches, selected or not, by their shapes. */
function weigh(
  found: FoundStreams,
  selected: FilteredParts,
  whole: FilteredParts,
): Promise<Weight[]> {
  const { first, last, step } = extentSql(found.axis);
  const source = ["base_uri", "source_path", "shape"];
  const count = sqlName(axisKey(found.axis, "count"));
  return queryRows<Weight>(
    whole.store,
    SQL`WITH selected AS (${patchesSql({ ...found, perIndex: [selected] }, [...source, "size_bytes"])}),
    sources AS (
      SELECT base_uri AS base, source_path AS path, sum(${VALUE_COUNT}) AS source_values
      FROM (${relationSql(whole.store, whole, { columns: source })})
      WHERE source_path IN (SELECT source_path FROM selected) GROUP BY ALL)
    SELECT ${signatureSql(found, sqlName)} AS hash, sum(size_bytes * ${VALUE_COUNT} / source_values) AS bytes,
      sum(coalesce(${count}, round((${last} - ${first}) / ${step}) + 1))::DOUBLE AS samples,
      sum(${last} - ${first} + ${step})::DOUBLE AS length,
      min(source_path) FILTER (coalesce(size_bytes, 0) = 0 OR ${step} = 0) AS unknown
    FROM selected JOIN sources ON source_path = path AND base_uri IS NOT DISTINCT FROM base
    GROUP BY hash`,
  );
}

/** For each stream, the length along the axis of the whole samples that so many bytes hold. */
export async function lengthsOfBytes(
  found: FoundStreams,
  perIndex: readonly FilteredParts[],
): Promise<((bytes: number) => number)[]> {
  const byHash = new Map<bigint, Weight[]>();
  for (const [i, selected] of found.perIndex.entries()) {
    for (const weight of await weigh(found, selected, perIndex[i]!)) {
      if (weight.unknown !== null) {
        throw invalidInput(
          `The index lacks the size in bytes, or the step, of ${quoted(weight.unknown)}. ` +
            `Give the size as a length along ${quoted(found.axis.name)}.`,
        );
      }
      byHash.set(weight.hash, [...(byHash.get(weight.hash) ?? []), weight]);
    }
  }
  return found.streams.map(({ hashes }) => {
    const weights = hashes.flatMap((hash) => byHash.get(hash)!);
    const total = (field: "bytes" | "samples" | "length"): number =>
      weights.reduce((sum, weight) => sum + weight[field], 0);
    const fitting = (bytes: number): number =>
      Math.floor((bytes * total("samples")) / total("bytes") + 1e-6);
    return (bytes) => (fitting(bytes) * total("length")) / total("samples");
  });
}
