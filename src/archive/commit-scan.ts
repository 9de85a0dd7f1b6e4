import { compactIfCrowded } from "../compaction/compact.js";
import { SpoolhouseError } from "../errors.js";
import { type Batch, type BatchResult, writeBatch } from "../write/batch.js";
import type { Job } from "./job.js";

/** Commits, and then compacts if small parts have piled up. */
export async function commitScan(
  { catalog, operation, options }: Job,
  batch: Pick<Batch, "records" | "retract">,
): Promise<BatchResult> {
  const { encodings } = options;
  const result = await writeBatch(catalog, { ...batch, stored: true, operation, encodings });
  await compactIfCrowded(catalog).catch((error) => {
    if (!(error instanceof SpoolhouseError)) throw error;
    // Another job is compacting the same parts.
    if (error.code === "conflict") return;
    const message = `Version ${result.version} is committed, but compaction failed. ${error.message}`;
    throw new SpoolhouseError(error.code, message, { cause: error });
  });
  return result;
}
