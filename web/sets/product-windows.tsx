/** A derived product's windows: how many have each status, and those that need to be made. */
import { counted } from "../../src/wording.js";
import { getRows, urlOf } from "../api.js";
import { grouped, readableTime } from "../format.js";
import { Loaded } from "../panels/states.js";
import { useAnswer } from "../state/use-answer.js";
import { pinParams, type Scope } from "../state/view.js";
import { limited, windowOf } from "../state/window.js";

const MOST_SPANS = 50;

/** The most pressing first. */
const STATUSES = ["outdated", "failed", "missing", "waiting", "current"];
const CODES = ["network", "station", "channel", "tag", "data_type"] as const;

interface WindowRow extends Record<(typeof CODES)[number], string | null> {
  start: string;
  end: string;
  status: string;
  reason: string | null;
}

interface Span extends WindowRow {
  line: string;
  windows: number;
}

/** Joins the windows of a line that follow one another with the same status and reason. */
function spansOf(rows: readonly WindowRow[]): Span[] {
  const spans: Span[] = [];
  for (const row of rows.filter(({ status }) => status !== "current")) {
    const line = CODES.flatMap((code) => row[code] ?? []).join(" ");
    const last = spans.at(-1);
    const isAlike = last?.line === line && last.status === row.status && last.reason === row.reason;
    if (!isAlike || last.end !== row.start) spans.push({ ...row, line, windows: 1 });
    else Object.assign(last, { end: row.end, windows: last.windows + 1 });
  }
  return spans.sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
}

async function load(url: string, signal: AbortSignal) {
  const rows = await getRows<WindowRow>(url, signal);
  const byStatus = Map.groupBy(rows, ({ status }) => status);
  const counts = STATUSES.filter((status) => byStatus.has(status)).map(
    (status) => `${grouped(byStatus.get(status)!.length)} ${status}`,
  );
  return { counts, spans: spansOf(rows) };
}

export function ProductWindows({ scope, name }: { scope: Scope; name: string }) {
  const answer = useAnswer(urlOf("products", { ...pinParams(scope.pin), name }), { load });
  const item = (span: Span, i: number) => (
    <li key={i}>
      <span class={span.status === "waiting" ? "badge good" : "badge"}>
        {span.windows > 1 && `${grouped(span.windows)} `}
        {span.status}
      </span>{" "}
      {span.line}{" "}
      <button
        type="button"
        class="times"
        title="Show this span on the timeline"
        onClick={() => scope.change({ window: limited(windowOf(span)) })}
      >
        {readableTime(span.start)} to {readableTime(span.end)}
      </button>{" "}
      <span class="muted">{span.reason}</span>
    </li>
  );
  return (
    <section class="windows" aria-label="Windows">
      <h3>Windows</h3>
      <Loaded answer={answer} what="the windows">
        {({ counts, spans }) => (
          <>
            <p>{counts.join(", ") || "None yet."}</p>
            <ul>{spans.slice(0, MOST_SPANS).map(item)}</ul>
            {spans.length > MOST_SPANS && (
              <p class="muted">
                And {counted(spans.length - MOST_SPANS, "more span")}.{" "}
                <code>spoolhouse products</code> lists them all.
              </p>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}
