/** One index's life: the model of each version as it lands, and what each operation was told. */
import type { SpoolhouseError } from "../../src/errors.js";
import type { Call, Model } from "./model.js";
import type { Step } from "./scan-model.js";

export const FIRST_VERSION = 1;
export const FOREIGN_FILE = "parts/notes.parquet";

/** `models[v]` and `times[v]` follow each commit as it lands, whatever its writer is told. */
export interface History {
  models: Model[];
  times: bigint[];
  /** The bytes of each commit, which outlast trimming here. */
  slots: Buffer[];
  /** Every part that a commit has added. */
  listed: Set<string>;
  lastId: string;
}

export interface Landed {
  history: History;
  version: number;
  json: Record<string, string | number | null>;
  atNs: bigint;
  step: Step;
}

export interface Attempt extends Call {
  history: History;
  startNs: bigint;
  /** The latest version when it started, and when it returned. */
  from: number;
  to: number;
  commits: Landed[];
  error?: SpoolhouseError;
  faulted: boolean;
  /** It ran while the index was made anew, or while work on the old one was still under way. */
  disturbed: boolean;
  /** It put a commit meant for a deleted index into the new one. */
  strayed: boolean;
}
