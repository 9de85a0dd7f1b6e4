import { counted } from "../../src/wording.js";
import { type Page, urlOf } from "../api.js";
import { toTheSecond } from "../format.js";
import { Details, type Fact, Facts } from "../panels/details.js";
import { Loaded } from "../panels/states.js";
import { equals, findSelector, replaced } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { pinParams, type Scope } from "../state/view.js";
import { ProductWindows } from "./product-windows.js";
import { contentOf, type SetRow } from "./set.js";

const MOST_SOURCES = 20;

/** What only the question about one set gives. */
interface Origins {
  sources: { source_path: string; stale: boolean | null }[];
  lost_sources: { set: string; source_path: string; version: number }[];
  corrections: { id: number; status: string; reason: string }[];
}

const stateOf = (set: SetRow): Fact[] => [
  ["status", set.status],
  ["reason", set.reason],
  ["invalid since", set.invalidated && toTheSecond(set.invalidated)],
  ["because of", set.cause === set.name ? null : set.cause],
  ["stale inputs", set.stale_inputs.join("\n") || null],
  ["changed inputs", set.stale_sources > 0 ? counted(set.stale_sources, "source") : null],
];

const recipeOf = (set: SetRow, tainted: string[]): Fact[] => [
  ["holds", contentOf(set)],
  ["created", toTheSecond(set.created)],
  ["analyser", set.analyser && `${set.analyser} ${set.analyser_version ?? ""}`],
  ["parameters", set.parameters === null ? null : JSON.stringify(set.parameters, null, 1)],
  ["made from", set.inputs.join("\n") || null],
  ["used by", set.outputs.join("\n") || null],
  ["a fault here taints", tainted.join("\n") || null],
];

function listed(lines: string[]): string | null {
  const more = lines.length - MOST_SOURCES;
  const rest = more > 0 ? [`and ${counted(more, "other")}`] : [];
  return [...lines.slice(0, MOST_SOURCES), ...rest].join("\n") || null;
}

function originFacts({ sources, lost_sources, corrections }: Origins): Fact[] {
  const reasons = corrections.map(
    ({ id, status, reason }) =>
      `${status === "reverted" ? "the revert of " : ""}correction ${id}: ${reason}`,
  );
  const lost = lost_sources.map(
    ({ set, source_path, version }) => `${source_path} in ${set} (changed in v${version})`,
  );
  const inputs = sources
    .toSorted((a, b) => Number(b.stale) - Number(a.stale))
    .map(({ source_path, stale }) => source_path + (stale ? " (replaced or removed since)" : ""));
  return [
    ["stale since", listed(reasons)],
    ["changed files", listed(lost.toReversed())],
    ["input sources", listed(inputs)],
  ];
}

interface SetDetailsProps {
  scope: Scope;
  set: SetRow;
  tainted: string[];
}

export function SetDetails({ scope, set, tainted }: SetDetailsProps) {
  const { view, change, pin } = scope;
  const origins = useAnswer<Page<Origins>>(
    urlOf("describe_set", { ...pinParams(pin), name: set.name, depth: 0 }),
  );
  const before = findSelector(view.selectors, "set", () => true)?.text;
  const showPatches = (): void =>
    change({
      tab: "patches",
      selectors: replaced(view.selectors, before, [equals("set", set.name)]),
      includeInvalid: view.includeInvalid || set.status === "invalid",
    });
  return (
    <Details title={set.name} close={() => change({ set: undefined })}>
      <Facts facts={stateOf(set)} />
      <Loaded answer={{ ...origins, lastData: origins.data }} what="its sources">
        {({ rows }) => <Facts facts={originFacts(rows[0]!)} />}
      </Loaded>
      {set.outdated_windows !== null && set.status !== "invalid" && (
        <ProductWindows key={set.name} scope={scope} name={set.name} />
      )}
      <Facts facts={recipeOf(set, tainted)} />
      <button type="button" onClick={showPatches}>
        Show its patches
      </button>
    </Details>
  );
}
