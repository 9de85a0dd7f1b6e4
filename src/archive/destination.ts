import type { Catalog } from "../catalog/catalog.js";

export type Operation = "update" | "reconcile" | "rebuild";

/** Which index a job commits to, and which of its rows. */
export interface Destination {
  operation: Operation;
  catalog: Catalog;
  /** Undefined for the index's own archive. */
  baseUri: string | undefined;
  /** The file or folder of the archive, if the job is not for all of it. */
  under: string | undefined;
}
