/**
 * For callers that cache the rows of `Selection.status`. Finding the rows is slow, but working out
 * their ages again is quick.
 */
import type { LineStatus, StatusOptions } from "../sessions/status.js";
import { status } from "./questions/sessions.js";
import { ResultTable } from "./result-table.js";

type Ageing = Pick<StatusOptions, "maxAge">;

/** The rows as `status` prints them. With options, their ages are worked out afresh. */
export const statusTable = (
  rows: readonly LineStatus[],
  options?: Ageing & { brief?: boolean | undefined },
): ResultTable =>
  new ResultTable(async ({ brief }) => {
    const { aged } = await import("../sessions/status.js");
    const { streamTable } = await import("./tables/stream-table.js");
    return streamTable(status.result.own, options ? aged(rows, options) : [...rows], {
      brief: brief || options?.brief === true,
    });
  });

/** The rows in Prometheus's text format, with their ages as of now. */
export async function statusMetrics(
  rows: readonly LineStatus[],
  options: Ageing = {},
): Promise<string> {
  const { aged } = await import("../sessions/status.js");
  const { metricsText } = await import("../render/metrics.js");
  return metricsText(aged(rows, options));
}
