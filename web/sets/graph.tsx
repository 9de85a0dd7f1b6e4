/** Sets as a graph, with each to the right of those that it derives from. */
import { Graph as Layout, layout, type Point } from "@dagrejs/dagre";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { grouped } from "../format.js";
import { contentOf, type SetRow } from "./set.js";

const NODE = { width: 196, height: 46 };

/** Nodes go by their positions in the list, since the library keeps them as an object's keys. */
function layOut(sets: readonly SetRow[]) {
  const graph = new Layout().setGraph({ rankdir: "LR", nodesep: 14, edgesep: 14, ranksep: 48 });
  const ids = new Map(sets.map(({ name }, i) => [name, String(i)]));
  for (const id of ids.values()) graph.setNode(id, { ...NODE });
  const links = sets.flatMap((set) =>
    set.inputs.filter((input) => ids.has(input)).map((input) => ({ input, set })),
  );
  for (const { input, set } of links) graph.setEdge(ids.get(input)!, ids.get(set.name)!, {});
  layout(graph);
  const centreOf = (name: string): Point => graph.node(ids.get(name)!);
  const edges = links.map(({ input, set }) => {
    const [from, to] = [centreOf(input), centreOf(set.name)];
    const via: Point[] = graph.edge(ids.get(input)!, ids.get(set.name)!).points.slice(1, -1);
    // Points alternate between the columns and within them, where the layout has left room.
    const passes = via.filter((_, i) => i % 2 === 1);
    return { input, set, path: pathThrough([from, ...passes, to]) };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { centreOf, edges, width, height };
}

/** It bends only between columns, so it never runs behind a set. */
function pathThrough(centres: readonly Point[]): string {
  const half = NODE.width / 2;
  const pieces = centres.slice(1).map((to, i) => {
    const from = centres[i]!;
    const bend = (from.x + to.x) / 2;
    const curve = `C${bend} ${from.y} ${bend} ${to.y} ${to.x - half} ${to.y}`;
    return `${i === 0 ? "M" : "L"}${from.x + half} ${from.y}${curve}`;
  });
  return pieces.join("");
}

const badgeOf = ({ status, outdated_windows }: SetRow): string =>
  status === "stale" && outdated_windows ? `${grouped(outdated_windows)} outdated` : status;

interface GraphProps {
  sets: SetRow[];
  chosen: string | undefined;
  /** All that derives from the chosen set. */
  tainted: ReadonlySet<string>;
  choose(name: string): void;
}

export function Graph({ sets, chosen, tainted, choose }: GraphProps) {
  const { centreOf, edges, width, height } = useMemo(() => layOut(sets), [sets]);
  const graph = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const node = graph.current!.querySelector("[aria-pressed=true]");
    node?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [chosen]);
  const invalid = new Set(sets.flatMap(({ name, status }) => (status === "invalid" ? name : [])));
  const boxOf = (name: string) => {
    const { x, y } = centreOf(name);
    const box = { left: x - NODE.width / 2, top: y - NODE.height / 2, ...NODE };
    return Object.fromEntries(Object.entries(box).map(([side, length]) => [side, `${length}px`]));
  };
  return (
    <div class="graph" ref={graph}>
      <svg width={width} height={height} aria-hidden="true">
        {edges.map(({ input, set, path }) => (
          <path
            key={`${input}\n${set.name}`}
            class={`${invalid.has(input) ? "invalid" : ""} ${input === chosen || tainted.has(input) ? "tainted" : ""}`}
            d={path}
          />
        ))}
      </svg>
      {sets.map((set) => (
        <button
          key={set.name}
          type="button"
          class={`node ${set.status} ${tainted.has(set.name) ? "tainted" : ""}`}
          style={boxOf(set.name)}
          aria-pressed={set.name === chosen}
          title={set.name}
          onClick={() => choose(set.name)}
        >
          <strong>{set.name}</strong> <span class="muted">{contentOf(set)}</span>{" "}
          {set.status !== "valid" && <span class="badge">{badgeOf(set)}</span>}
        </button>
      ))}
    </div>
  );
}
