import type { Store } from "../../store/store.js";
import type { KnownSchemas } from "../part-entries.js";

/** What reading or writing a log needs. */
export interface Log {
  store: Store;
  schemas: KnownSchemas;
  intervals?: Intervals | undefined;
}

/** Only the simulation sets these, to reach in a few commits what takes a real index thousands. */
export interface Intervals {
  segment?: number;
  ledger?: number;
  keyTable?: number;
  /** The parts of a manifest, which may then be of any size. */
  manifest?: number;
}
