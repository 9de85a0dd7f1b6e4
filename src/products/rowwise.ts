import { invalidInput } from "../errors.js";
import type { Query } from "../read/query.js";

/**
 * Refuses a selection in which one patch's arrival can change whether others match. Such a change
 * could be found only by reading the whole index.
 */
export function checkRowwise(query: Query, action: string): void {
  const obstacles = {
    "several indexes": query.catalogs.length > 1,
    "a limit": query.limit !== undefined,
    "a maximum of samples": query.maxSamples !== undefined,
    "uncorrected values": query.uncorrected === true,
    "a selector on sessions": query.selectors.some(({ name }) => name.startsWith("session.")),
  };
  const [obstacle] = Object.entries(obstacles).find(([, isPresent]) => isPresent) ?? [];
  if (obstacle)
    throw invalidInput(`${action} from a plain selection, and this one has ${obstacle}.`);
}
