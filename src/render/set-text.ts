import { formatTime } from "../model/time.js";
import type { SetDetail } from "../read/sets/sets.js";
import { counted, printable } from "../wording.js";
import { lineageTree } from "./lineage.js";

const SOURCES_SHOWN = 10;

/** Each label with its text, if it has any. */
function labelledValues(set: SetDetail): [string, string | null][] {
  const moment = (timeNs: bigint, version: number | null) =>
    `${formatTime(timeNs)} (version ${version})`;
  const staleFirst = set.sources.toSorted((a, b) => Number(b.stale) - Number(a.stale));
  const sources = staleFirst.slice(0, SOURCES_SHOWN).map(({ base_uri, source_path, stale }) => {
    const place = base_uri === null ? "" : ` in ${base_uri}`;
    return `${source_path}${place}${stale ? " (replaced or removed since)" : ""}`;
  });
  const unshown = set.sources.length - sources.length;
  if (unshown > 0) sources.push(`and ${counted(unshown, "other")}`);
  return [
    ["name", set.name],
    ["status", set.status],
    ["patches", set.patches?.toLocaleString("en-US") ?? null],
    ["observations", set.observations?.toLocaleString("en-US") ?? null],
    ["analyser", set.analyser && `${set.analyser} ${set.analyser_version ?? ""}`.trimEnd()],
    ["parameters", set.parameters === null ? null : JSON.stringify(set.parameters)],
    ["matching", set.matching?.join(" ") ?? null],
    ["created", moment(set.created, set.created_version)],
    [
      "invalidated",
      set.invalidated === null ? null : moment(set.invalidated, set.invalidated_version),
    ],
    ["cause", set.cause],
    ["reason", set.reason],
    ...set.corrections.map(({ id, status, reason }, i): [string, string] => [
      i === 0 ? "stale since" : "",
      `${status === "reverted" ? "the revert of " : ""}correction ${id}: ${reason}`,
    ]),
    ["outdated", set.outdated_windows ? counted(set.outdated_windows, "window") : null],
    ["stale inputs", set.stale_inputs?.join(", ") || null],
    ...set.lost_sources
      .slice(-SOURCES_SHOWN)
      .map((lost, i): [string, string] => [
        i === 0 ? "changed files" : "",
        `${lost.source_path} in ${lost.set} (rewritten or removed in version ${lost.version})`,
      ]),
    ...sources.map((text, i): [string, string] => [i === 0 ? "input sources" : "", text]),
  ];
}

/** One set for a terminal: its details, then trees of its lineage. */
export function setText(set: SetDetail): string[] {
  const family = [...set.ancestors, set, ...set.descendants];
  const tree = (heading: string, direction: "inputs" | "outputs") =>
    set[direction].length > 0 ? [heading, ...lineageTree(family, [set.name], direction)] : [];
  const lines = labelledValues(set).flatMap(([label, text]) =>
    text === null ? [] : `${label.padEnd(15)}${printable(text)}\n`,
  );
  return [lines, tree("\nMade from:\n", "inputs"), tree("\nUsed to make:\n", "outputs")].flat();
}
