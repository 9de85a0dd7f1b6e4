import type { SessionFilters } from "../read/query.js";

/** Each is loaded when it is first used, since most queries use neither. */
export const sessionFilters: SessionFilters = {
  inMatchingSessions: async (...args) =>
    (await import("./session-fields.js")).inMatchingSessions(...args),
  inChosenLevels: async (...args) => (await import("./resolution.js")).inChosenLevels(...args),
};
