import { useMemo } from "preact/hooks";
import { counted, quoted } from "../../src/wording.js";
import { getPages, urlOf } from "../api.js";
import { Loaded, Notice } from "../panels/states.js";
import { TextForm } from "../panels/text-form.js";
import { useAnswer } from "../state/use-answer.js";
import { pinParams, type Scope } from "../state/view.js";
import { Graph } from "./graph.js";
import { relativesOf, type SetRow } from "./set.js";
import { SetDetails } from "./set-details.js";

/** A larger graph is slow to lay out, and no one could read it. */
const MOST_DRAWN = 200;

/** Of too many sets: the nearest relatives of the chosen one, or else the newest. */
function drawnOf(sets: SetRow[], chosen: SetRow | undefined): SetRow[] {
  if (!chosen) return sets.slice(-MOST_DRAWN);
  const relatives = (["outputs", "inputs"] as const).flatMap((way) =>
    relativesOf(sets, chosen, way).slice(0, MOST_DRAWN / 2),
  );
  const names = new Set([chosen.name, ...relatives]);
  return sets.filter(({ name }) => names.has(name));
}

function Sets({ scope, sets }: { scope: Scope; sets: SetRow[] }) {
  const chosen = sets.find(({ name }) => name === scope.view.set);
  const tainted = chosen ? relativesOf(sets, chosen, "outputs") : [];
  const isPartial = sets.length > MOST_DRAWN;
  const some = useMemo(() => drawnOf(sets, chosen), [sets, chosen]);
  const choose = (set: string): void => {
    if (!sets.some(({ name }) => name === set)) throw new Error(`There is no set ${quoted(set)}.`);
    scope.change({ set });
  };
  return (
    <div class="split">
      <div class="scroller">
        {isPartial && (
          <div class="toolbar">
            <span class="grow muted">
              Of {counted(sets.length, "set")}, these are the {some.length}{" "}
              {chosen ? `nearest to ${chosen.name}` : "newest"}.
            </span>
            <TextForm onText={([name]) => choose(name!)}>
              <input aria-label="Find a set" placeholder="Find a set" list="set-names" />
              <datalist id="set-names">
                {sets.map(({ name }) => (
                  <option key={name} value={name} />
                ))}
              </datalist>
            </TextForm>
          </div>
        )}
        <Graph
          sets={isPartial ? some : sets}
          chosen={chosen?.name}
          tainted={new Set(tainted)}
          choose={choose}
        />
      </div>
      {chosen && <SetDetails scope={scope} set={chosen} tainted={tainted} />}
    </div>
  );
}

export function Lineage({ scope }: { scope: Scope }) {
  const answer = useAnswer(urlOf("sets", pinParams(scope.pin)), {
    load: (url, signal) => getPages<SetRow>(url, signal, Infinity),
  });
  return (
    <Loaded answer={answer} what="the sets">
      {({ rows }) =>
        rows.length > 0 ? (
          <Sets scope={scope} sets={rows} />
        ) : (
          <Notice title="This index has no sets">
            A set records who made some patches, and from what. Make one with{" "}
            <code>spoolhouse sets create</code>.
          </Notice>
        )
      }
    </Loaded>
  );
}
