import { RowLimitError } from "../../model/answers/row-limit.js";
import { badCursor, offsetOf } from "./cursor.js";
import type { Rows } from "./listing.js";

/** Commits are numbered, so a page reads only its own. */
export const logRows: Rows = {
  page({ service, snapshot, signal }, size, after) {
    const newest = offsetOf(after ?? snapshot.version);
    if (newest > snapshot.version) throw badCursor();
    const commits = service.index.tables.log({ asOf: newest, limit: size });
    const next = newest >= size ? newest - size : null;
    return service.queries.run(signal, async () => ({ ...(await commits.toJson()), next }));
  },
  async download({ service, snapshot: { version } }, format, limit) {
    const { maxRows } = service.limits;
    if (Math.min(version + 1, limit) > maxRows) throw new RowLimitError(maxRows);
    return service.index.tables.log({ asOf: version, limit }).bytes(format);
  },
};
