/** Says why no patch is on show, by asking what would bring some. */
import type { Totals } from "../../src/serve/routes/views.js";
import { counted } from "../../src/wording.js";
import { type ApiError, getJson, urlOf } from "../api.js";
import { useAnswer } from "../state/use-answer.js";
import { type Scope, selectorsInWindow, snapshotParams, type View } from "../state/view.js";
import { Loaded, Notice } from "./states.js";

interface Cause {
  text: string;
  /** A button's title, and what it changes. */
  remedy?: [string, Partial<View>];
}

const questionOf = (scope: Scope, changes: Partial<View> = {}): string => {
  const view = { ...scope.view, ...changes };
  return urlOf("count", { ...snapshotParams({ ...scope, view }), select: selectorsInWindow(view) });
};

async function hiddenMatches(scope: Scope, signal: AbortSignal): Promise<Cause[]> {
  const observations = [...scope.view.selectors, "condition=**"];
  const ways: [noun: string, where: string, ...remedy: [string, Partial<View>]][] = [
    ["patch", " outside this window", "Show all time", { window: undefined }],
    ["patch", " in invalid sets", "Include them", { includeInvalid: true }],
    ["observation", ", listed only on request", "Show them", { selectors: observations }],
  ];
  const causes = ways.map(async ([noun, where, ...remedy]) => {
    const { count } = await getJson<{ count: number }>(questionOf(scope, remedy[1]), signal);
    const text = `There ${count === 1 ? "is" : "are"} ${counted(count, noun)}${where}.`;
    return count === 0 ? [] : [{ text, remedy }];
  });
  return (await Promise.all(causes)).flat();
}

async function correctedAway(scope: Scope, signal: AbortSignal): Promise<Cause[]> {
  const { count } = await getJson<{ count: number }>(
    `${questionOf(scope)}&uncorrected=true`,
    signal,
  ).catch((error: ApiError) => {
    // A filter may name an attr that only corrections have given.
    if (error.status === 400) return { count: 0 };
    throw error;
  });
  const text = `${counted(count, "patch")} would match, but for corrections.`;
  return count === 0 ? [] : [{ text, remedy: ["List them", { tab: "corrections" }] }];
}

async function unreadFiles(scope: Scope, totals: Totals, signal: AbortSignal) {
  // Only `info` counts unknown files, and it is slow unless the index is nearly empty.
  const { unknown_files = 0 } =
    totals.patches > 0
      ? {}
      : await getJson<{ unknown_files?: number }>(urlOf("info", snapshotParams(scope)), signal);
  const counts = [
    totals.failed_sources > 0 && counted(totals.failed_sources, "failed file"),
    unknown_files > 0 && `${counted(unknown_files, "file")} of no known format`,
  ].filter(Boolean);
  const remedy: Cause["remedy"] = ["List them", { tab: "failures" }];
  return counts.length === 0 ? [] : [{ text: `The index has ${counts.join(" and ")}.`, remedy }];
}

export function NoPatches({ scope, totals }: { scope: Scope; totals: Totals }) {
  const hasPatches = totals.patches > 0;
  const load = async (_: string, signal: AbortSignal): Promise<Cause[]> => {
    const hidden = [
      ...(await hiddenMatches(scope, signal)),
      ...(await correctedAway(scope, signal)),
    ];
    const unread = await unreadFiles(scope, totals, signal);
    if (hasPatches && hidden.length === 0) return [{ text: "Remove a filter." }, ...unread];
    if (hidden.length + unread.length > 0) return [...hidden, ...unread];
    return [{ text: "Add some with spoolhouse update or spoolhouse append." }];
  };
  const answer = useAnswer(questionOf(scope), { load, paceMs: 400 });
  return (
    <Loaded answer={answer} what="the patches" isEmpty={() => true}>
      {(causes) => (
        <Notice title={hasPatches ? "No patches match" : "This index has no patches to show"}>
          {causes.map(({ text, remedy }) => (
            <span key={text} class="cause">
              {text}{" "}
              {remedy && (
                <button type="button" onClick={() => scope.change(remedy[1])}>
                  {remedy[0]}
                </button>
              )}
            </span>
          ))}
        </Notice>
      )}
    </Loaded>
  );
}
