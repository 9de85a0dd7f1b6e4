import { useState } from "preact/hooks";
import { PROMOTED_ATTRS } from "../../src/model/record.js";
import { formatBytes } from "../../src/wording.js";
import { type Page, type Params, urlOf } from "../api.js";
import { useAnswer } from "../state/use-answer.js";
import type { Scope } from "../state/view.js";
import { attrText, hasId, idOf, type Patch, valueText } from "./patch.js";
import { Loaded, Notice } from "./states.js";

type Column = [title: string, cell: (patch: Patch) => string | undefined];

const COLUMNS: Column[] = [
  ...PROMOTED_ATTRS.map((name): Column => [name, (patch) => attrText(patch.attrs[name])]),
  ["set", (patch) => patch.set],
  ["condition", (patch) => patch.condition],
  ["first sample", ({ coords: { time } }) => time && valueText(time.kind, time.min)],
  ["last sample", ({ coords: { time } }) => time && valueText(time.kind, time.max)],
  ["shape", (patch) => patch.shape?.join(" × ")],
  ["size", ({ size_bytes }) => (size_bytes === undefined ? undefined : formatBytes(size_bytes))],
];

function Rows({ scope: { view, change }, patches }: { scope: Scope; patches: Patch[] }) {
  const columns = COLUMNS.filter(([, cell]) => patches.some(cell));
  return (
    <table aria-label="Patches">
      <thead>
        <tr>
          <th>source</th>
          {columns.map(([title]) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {patches.map((patch) => (
          <tr key={JSON.stringify(idOf(patch))} aria-current={hasId(patch, view.patch)}>
            <td>
              <button
                type="button"
                class="link"
                title={patch.source_path}
                onClick={() => change({ patch: idOf(patch) })}
              >
                {patch.source_path}
              </button>
            </td>
            {columns.map(([title, cell]) => (
              <td key={title}>{cell(patch)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function PatchTable({ scope, params }: { scope: Scope; params: Params }) {
  const first = urlOf("patches", params);
  // Cursors lead only forwards, so those of the earlier pages are kept.
  const [trail, setTrail] = useState({ first, cursors: [] as string[] });
  const cursors = trail.first === first ? trail.cursors : [];
  const answer = useAnswer<Page<Patch>>(urlOf("patches", { ...params, cursor: cursors.at(-1) }));
  const turn = (title: string, to: string[] | false) => (
    <button
      type="button"
      aria-disabled={!to}
      onClick={() => to && !answer.isLoading && setTrail({ first, cursors: to })}
    >
      {title}
    </button>
  );
  return (
    <Loaded answer={answer} what="the patches">
      {({ rows, next }) =>
        rows.length === 0 ? (
          <Notice title="No patches match">Remove a filter, or zoom out.</Notice>
        ) : (
          <>
            <div class="scroller" key={cursors.length}>
              <Rows scope={scope} patches={rows} />
            </div>
            {(next !== null || cursors.length > 0) && (
              <nav class="pager" aria-label="Pages">
                <span class="muted">Page {cursors.length + 1}</span>
                <span class="joined">
                  {turn("Previous", cursors.length > 0 && cursors.slice(0, -1))}
                  {turn("Next", next !== null && [...cursors, next])}
                </span>
              </nav>
            )}
          </>
        )
      }
    </Loaded>
  );
}
