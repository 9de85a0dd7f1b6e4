/** How a newer scanner relabels a stream whose files are only partly scanned again. See spec/log.md. */
import { fields, listOf, optional, text, type ValueOf } from "../log/json-schema.js";
import type { FeatureWithState } from "./feature.js";

/** Each value is as `attrIdentity` gives it, and absent if the patch lacks the attr. */
const relabelling = listOf(
  fields({ name: text, older: optional(listOf(text)), newer: optional(listOf(text)) }),
);

const byArchive = listOf(fields({ archive: text, relabellings: listOf(relabelling) }));

export type Relabelling = ValueOf<typeof relabelling>;
type ByArchive = ValueOf<typeof byArchive>;

/** A change replaces its archives' lists. A reader that ignores them sees such a stream as two. */
export const rescans: FeatureWithState<ByArchive, ByArchive> = {
  neededTo: "write",
  change: byArchive,
  state: byArchive,
  apply: (state = [], change) =>
    [...new Map([...state, ...change].map((entry) => [entry.archive, entry])).values()].filter(
      ({ relabellings }) => relabellings.length > 0,
    ),
};
