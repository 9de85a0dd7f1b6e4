import { useMemo } from "preact/hooks";
import { counted } from "../../src/wording.js";
import { urlOf } from "../api.js";
import { useAnswer } from "../state/use-answer.js";
import { usePaced } from "../state/use-paced.js";
import { type Scope, selectorsInWindow, snapshotParams, type View } from "../state/view.js";
import { Downloads } from "./downloads.js";
import { Lineage } from "./lineage.js";
import { PatchDetails } from "./patch-details.js";
import { PatchTable } from "./patch-table.js";

export function Results({ scope }: { scope: Scope }) {
  const { view, change } = scope;
  const { selectors, window } = view;
  const asked = useMemo(() => selectorsInWindow({ selectors, window }), [selectors, window]);
  const params = { ...snapshotParams(scope), select: usePaced(asked, 400) };
  const count = useAnswer<{ count: number }>(urlOf("count", params));
  const total = count.isLoading ? undefined : count.data?.count;
  const tab = (name: View["tab"], title: string) => (
    <button
      type="button"
      class="tab"
      aria-pressed={view.tab === name}
      onClick={() => change({ tab: name })}
    >
      {title}
    </button>
  );
  return (
    <section class="card results" aria-label="Results">
      <div class="toolbar">
        {tab("patches", "Patches")}
        {tab("sets", "Sets")}
        {view.tab === "patches" && (
          <>
            <span class="count grow" role="status">
              {total !== undefined && counted(total, "patch") + (window ? " in this window" : "")}
            </span>
            <Downloads params={{ ...params, select: asked }} isEmpty={total === 0} />
          </>
        )}
      </div>
      {view.tab === "sets" ? (
        <Lineage scope={scope} />
      ) : (
        <div class="split">
          <PatchTable scope={scope} params={params} />
          {view.patch && <PatchDetails scope={scope} id={view.patch} />}
        </div>
      )}
    </section>
  );
}
