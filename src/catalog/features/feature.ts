import type { Schema } from "../log/json-schema.js";

/** A named addition to format 2. See "Features" in spec/log.md. */
export interface Feature {
  /** What a release that does not know it must not do. One that may not read may not write. */
  neededTo: "read" | "write";
  /** The columns that it adds. A commit of a part that has one switches the feature on. */
  columns?: readonly string[];
}

/** A feature that keeps something in the log: commits carry changes, and checkpoints the state. */
export interface FeatureWithState<Change, State> extends Feature {
  change: Schema<Change>;
  state: Schema<State>;
  /** `state` is undefined until the first change. */
  apply(
    state: State | undefined,
    change: Change,
    commit: { version: number; timeNs: bigint },
  ): State;
}
