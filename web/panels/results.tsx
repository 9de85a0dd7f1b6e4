import { useEffect, useRef } from "preact/hooks";
import type { Totals } from "../../src/serve/routes/views.js";
import { counted } from "../../src/wording.js";
import { type Params, urlOf } from "../api.js";
import { Lineage } from "../sets/lineage.js";
import { useAnswer } from "../state/use-answer.js";
import { type Scope, selectorsInWindow, snapshotParams, TABS } from "../state/view.js";
import { Corrections } from "./corrections.js";
import { Downloads } from "./downloads.js";
import { Failures } from "./failures.js";
import { PatchDetails } from "./patch-details.js";
import { PatchTable, TABLE_PACE_MS } from "./patch-table.js";
import { Status } from "./status.js";

const OTHER_TABS = { status: Status, sets: Lineage, corrections: Corrections, failures: Failures };

function PatchTools({ scope, params }: { scope: Scope; params: Params }) {
  const answer = useAnswer<{ count: number }>(urlOf("count", params), { paceMs: TABLE_PACE_MS });
  const total = answer.data?.count;
  const where = scope.view.window ? " in this window" : "";
  return (
    <>
      <span class="count grow" role="status">
        {total !== undefined && counted(total, "patch") + where}
      </span>
      <Downloads params={params} isEmpty={total === 0} />
    </>
  );
}

export function Results({ scope, totals }: { scope: Scope; totals: Totals | undefined }) {
  const { view, change } = scope;
  const params = { ...snapshotParams(scope), select: selectorsInWindow(view) };
  const OtherTab = view.tab === "patches" ? undefined : OTHER_TABS[view.tab];
  // Under a waterfall the tabs are out of sight, and a link elsewhere may lead to one.
  const card = useRef<HTMLElement>(null);
  const lastTab = useRef(view.tab);
  useEffect(() => {
    if (lastTab.current !== view.tab) card.current!.scrollIntoView({ block: "nearest" });
    lastTab.current = view.tab;
  }, [view.tab]);
  return (
    <section class="card results" ref={card} aria-label="Results">
      <div class="toolbar">
        {TABS.map((tab) => (
          <button
            key={tab}
            type="button"
            class="tab"
            aria-pressed={view.tab === tab}
            onClick={() => change({ tab })}
          >
            {tab[0]!.toUpperCase() + tab.slice(1)}
          </button>
        ))}
        {!OtherTab && <PatchTools scope={scope} params={params} />}
      </div>
      <div class="split">
        {OtherTab ? (
          <OtherTab scope={scope} />
        ) : (
          <>
            <PatchTable scope={scope} params={params} totals={totals} />
            {view.patch && (
              <PatchDetails key={JSON.stringify(view.patch)} scope={scope} id={view.patch} />
            )}
          </>
        )}
      </div>
    </section>
  );
}
