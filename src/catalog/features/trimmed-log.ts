/** The version before which vacuum has put the log into `history/` and `packs/`. */
import { whole } from "../log/json-schema.js";
import type { FeatureWithState } from "./feature.js";

export const trimmedLog: FeatureWithState<number, number> = {
  neededTo: "read",
  change: whole,
  state: whole,
  apply: (state = 0, change) => Math.max(state, change),
};
