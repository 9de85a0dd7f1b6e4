import { RowLimitError } from "../../model/answers/row-limit.js";
import { isSortKey } from "../../model/answers/sort-key.js";
import { badCursor } from "./cursor.js";
import type { Rows } from "./listing.js";

export const patchRows: Rows = {
  page({ service, selection, params, signal }, size, after) {
    if (after !== undefined && !isSortKey(after)) throw badCursor();
    return service.queries.run(signal, () =>
      service.patchCache.pageAsJson(selection, { size, after, columns: params.columns }),
    );
  },

  download: ({ service, selection, params, signal }, format, limit) =>
    service.queries.run(signal, async () => {
      const { maxRows } = service.limits;
      const limited = selection.limit(Math.min(limit, maxRows + 1));
      if ((await limited.count()) > maxRows) throw new RowLimitError(maxRows);
      return limited.tables.patches({ columns: params.columns }).bytes(format);
    }),
};
