/** Sets as a graph, with each to the right of those that it derives from. */
import { counted } from "../../src/wording.js";
import { getPages, urlOf } from "../api.js";
import { readableTime } from "../format.js";
import { escapeValue, withTerms } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import type { Scope } from "../state/view.js";
import { Details, type Fact, Facts } from "./details.js";
import { Loaded, Notice } from "./states.js";

interface SetRow {
  name: string;
  status: "valid" | "stale" | "invalid";
  patches: number;
  observations: number;
  analyser: string | null;
  analyser_version: string | null;
  parameters: unknown;
  inputs: string[];
  outputs: string[];
  stale_sources: number;
  created: string;
  invalidated: string | null;
  cause: string | null;
  reason: string | null;
}

const NODE = { width: 172, height: 46 };
const PITCH = { x: 214, y: 58 };

/** Sets come after their inputs, so one pass places them all, each level with an input if it can. */
function layOut(sets: readonly SetRow[]) {
  const places = new Map<string, { column: number; row: number }>();
  const freeRows: number[] = [];
  for (const { name, inputs } of sets) {
    const before = inputs.map((input) => places.get(input)!);
    const column = Math.max(-1, ...before.map((place) => place.column)) + 1;
    const row = Math.max(freeRows[column] ?? 0, before[0]?.row ?? Math.max(0, ...freeRows));
    freeRows[column] = row + 1;
    places.set(name, { column, row });
  }
  const cornerOf = (name: string) => {
    const { column, row } = places.get(name)!;
    return { left: column * PITCH.x, top: row * PITCH.y };
  };
  const width = (freeRows.length - 1) * PITCH.x + NODE.width;
  return { cornerOf, width, height: Math.max(...freeRows) * PITCH.y };
}

const contentOf = ({ patches, observations }: SetRow): string =>
  observations > 0 && patches === 0
    ? counted(observations, "observation")
    : counted(patches, "patch");

function Graph({ scope: { view, change }, sets }: { scope: Scope; sets: SetRow[] }) {
  const { cornerOf, width, height } = layOut(sets);
  const link = (input: string, { name, status }: SetRow) => {
    const [from, to] = [cornerOf(input), cornerOf(name)];
    const [x, y1, y2] = [from.left + NODE.width, from.top, to.top];
    const bend = (x + to.left) / 2;
    const path = `M${x} ${y1}C${bend} ${y1} ${bend} ${y2} ${to.left} ${y2}`;
    return <path key={`${input}\n${name}`} class={status} d={path} />;
  };
  const pixels = (box: Record<string, number>) =>
    Object.fromEntries(Object.entries(box).map(([side, length]) => [side, `${length}px`]));
  return (
    <div class="graph">
      <svg width={width} height={height} aria-hidden="true">
        <g transform={`translate(0 ${NODE.height / 2})`}>
          {sets.flatMap((set) => set.inputs.map((input) => link(input, set)))}
        </g>
      </svg>
      {sets.map((set) => (
        <button
          key={set.name}
          type="button"
          class={`node ${set.status}`}
          style={pixels({ ...cornerOf(set.name), ...NODE })}
          aria-pressed={view.set === set.name}
          title={set.name}
          onClick={() => change({ set: set.name })}
        >
          <strong>{set.name}</strong> <span class="muted">{contentOf(set)}</span>{" "}
          {set.status !== "valid" && <span class="badge">{set.status}</span>}
        </button>
      ))}
    </div>
  );
}

const factsOf = (set: SetRow): Fact[] => [
  ["status", set.status],
  ["reason", set.reason],
  ["invalid since", set.invalidated && readableTime(set.invalidated.slice(0, 19))],
  ["because of", set.cause === set.name ? null : set.cause],
  ["changed inputs", set.stale_sources > 0 ? counted(set.stale_sources, "source") : null],
  ["holds", contentOf(set)],
  ["created", readableTime(set.created.slice(0, 19))],
  ["analyser", set.analyser && `${set.analyser} ${set.analyser_version ?? ""}`],
  ["parameters", set.parameters === null ? null : JSON.stringify(set.parameters, null, 1)],
  ["made from", set.inputs.join("\n") || null],
  ["used by", set.outputs.join("\n") || null],
];

function SetDetails({ scope: { view, change }, set }: { scope: Scope; set: SetRow }) {
  const showPatches = (): void =>
    change({
      tab: "patches",
      selectors: withTerms(view.selectors, "set", [escapeValue(set.name)]),
      includeInvalid: view.includeInvalid || set.status === "invalid",
    });
  return (
    <Details title={set.name} close={() => change({ set: undefined })}>
      <Facts facts={factsOf(set)} />
      <button type="button" onClick={showPatches}>
        Show its patches
      </button>
    </Details>
  );
}

export function Lineage({ scope }: { scope: Scope }) {
  const answer = useAnswer(urlOf("sets", { as_of: scope.version }), getPages<SetRow>);
  const chosen = answer.data?.rows.find(({ name }) => name === scope.view.set);
  return (
    <div class="split">
      <Loaded answer={answer} what="the sets">
        {({ rows, next }) =>
          rows.length === 0 ? (
            <Notice title="This index has no sets">
              A set records who made some patches, and from what. Make one with{" "}
              <code>spoolhouse sets create</code>.
            </Notice>
          ) : (
            <div class="scroller">
              {next !== null && (
                <Notice title={`These are the first ${counted(rows.length, "set")}`} />
              )}
              <Graph scope={scope} sets={rows} />
            </div>
          )
        }
      </Loaded>
      {chosen && <SetDetails scope={scope} set={chosen} />}
    </div>
  );
}
