/** Rows that are worked out all at once. They are cached, so a later page needs no new query. */
import type { GatheredTable, ResultTable } from "../../api/result-table.js";
import { offsetOf } from "./cursor.js";
import type { Rows } from "./listing.js";
import type { Question } from "./question.js";

export function aggregateRows(tableFor: (question: Question) => Promise<ResultTable>): Rows {
  const gathered = (question: Question): Promise<GatheredTable> => {
    const { service, key, signal } = question;
    return service.remember(key, signal, async () => {
      const value = await (await tableFor(question)).gather({ maxRows: service.limits.maxRows });
      return { value, bytes: value.bytes };
    });
  };
  return {
    async page(question, size, after) {
      const from = offsetOf(after);
      const table = await gathered(question);
      const to = from + size;
      return { ...(await table.slice(from, to).toJson()), next: to < table.rows ? to : null };
    },
    download: async (question, format, limit) =>
      (await gathered(question)).slice(0, limit).bytes(format),
  };
}
