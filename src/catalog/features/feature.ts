import type { Schema } from "../log/json-schema.js";

/** A named addition to format 2. See "Features" in spec/log.md. */
export interface Feature {
  /**
   * What a release must not do if it does not know this feature. A release that may not read may
   * not write either.
   */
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
