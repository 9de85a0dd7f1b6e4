/** All that the page shows follows from the view, and the URL holds the view. */
import { formatTime, NS_PER_MS, parseTime } from "../../src/model/time.js";
import type { Pin, WaterfallView } from "../../src/serve/routes/views.js";
import { quoted } from "../../src/wording.js";
import type { Params } from "../api.js";
import { shortTime } from "../format.js";
import { type Range, readRange, writeRange } from "./range.js";
import { limited, type Window, windowOf } from "./window.js";

export type PatchId = [path: string, id: string, baseUri: string | null];

export const TABS = ["patches", "status", "sets", "corrections", "failures"] as const;

export type Tab = (typeof TABS)[number];

/** The `line` of a waterfall that has been closed. */
export const NO_LINE = "none";

const STATISTICS = ["samples", "std", "mean"] as const satisfies WaterfallView["statistic"][];

export interface View {
  selectors: string[];
  /** Absent when the whole archive is in view. */
  window: Window | undefined;
  /** Why the URL's window could not be used. */
  windowProblem: string | undefined;
  asOf: string | undefined;
  includeInvalid: boolean;
  maxGap: string | undefined;
  maxAge: string | undefined;
  /** Only what finds the gap. Its end may differ with the version and the filters. */
  gap: { lane: string; start: string } | undefined;
  /** The id of the lane whose waterfall is shown. */
  line: string | undefined;
  /** Absent when every channel is in view. */
  distance: Range | undefined;
  /** The ranges that the reader has set. */
  colours: Partial<Record<WaterfallView["statistic"], Range>>;
  /** Whether observations are laid over the picture. */
  overlay: boolean;
  /** The distance of the channel that is plotted. */
  trace: number | undefined;
  tab: Tab;
  /** Of the table of patches, from 1. */
  page: number;
  patch: PatchId | undefined;
  set: string | undefined;
}

/** A link reaches its page by turning all those before it. */
const LAST_LINKED_PAGE = 1000;

function windowProblem(start: string | undefined, end: string | undefined): string | undefined {
  if (start === undefined || end === undefined) {
    return start === end ? undefined : "it needs both a start and an end";
  }
  const unreadable = [start, end].find((text) => parseTime(text) === undefined);
  if (unreadable) return `${quoted(unreadable)} is not a time such as 2024-01-31T12:00`;
  return parseTime(start)! < parseTime(end)! ? undefined : "its start is not before its end";
}

export function readView(search: string): View {
  const params = new URLSearchParams(search);
  const get = (name: string): string | undefined => params.get(name) || undefined;
  const [start, end, path, lane, gap] = ["start", "end", "path", "lane", "gap"].map(get);
  const problem = windowProblem(start, end);
  return {
    selectors: params.getAll("select"),
    window: start && end && !problem ? limited(windowOf({ start, end })) : undefined,
    windowProblem: problem,
    asOf: get("as_of"),
    includeInvalid: get("include_invalid") === "true",
    maxGap: get("max_gap"),
    maxAge: get("max_age"),
    gap: lane && gap && parseTime(gap) !== undefined ? { lane, start: gap } : undefined,
    line: get("line"),
    distance: readRange(get("distance")),
    colours: Object.fromEntries(
      STATISTICS.map((name) => [name, readRange(get(`colours_${name}`))]),
    ),
    overlay: get("overlay") === "true",
    trace: Number.isFinite(Number(get("trace"))) ? Number(get("trace")) : undefined,
    tab: TABS.find((tab) => tab === get("tab")) ?? "patches",
    page: Math.min(Math.max(Math.floor(Number(get("page"))) || 1, 1), LAST_LINKED_PAGE),
    patch: path === undefined ? undefined : [path, get("patch") ?? "", params.get("base_uri")],
    set: get("set"),
  };
}

export function writeView(view: View): string {
  const params = new URLSearchParams(view.selectors.map((selector) => ["select", selector]));
  const single = {
    start: view.window && shortTime(view.window[0]),
    end: view.window && shortTime(view.window[1]),
    as_of: view.asOf,
    include_invalid: view.includeInvalid ? "true" : undefined,
    max_gap: view.maxGap,
    max_age: view.maxAge,
    lane: view.gap?.lane,
    gap: view.gap && shortTime(view.gap.start),
    line: view.line,
    distance: writeRange(view.distance),
    ...Object.fromEntries(
      STATISTICS.map((name) => [`colours_${name}`, writeRange(view.colours[name])]),
    ),
    overlay: view.overlay ? "true" : undefined,
    trace: view.trace?.toString(),
    tab: view.tab === "patches" ? undefined : view.tab,
    page: view.page > 1 ? String(view.page) : undefined,
    path: view.patch?.[0],
    patch: view.patch?.[1],
    base_uri: view.patch?.[2],
    set: view.set,
  };
  for (const [name, value] of Object.entries(single)) if (value != null) params.set(name, value);
  // These need no escape in a query string, and the URL reads better without.
  return params.size === 0 ? "" : `?${String(params).replace(/%3A|%2F/g, decodeURIComponent)}`;
}

/** A line that has been silent for this long has stopped. */
export const maxAgeOf = ({ maxAge }: View): string => maxAge ?? "1h";

/** Another question starts at its first page. */
export function changed(view: View, changes: Partial<View>): View {
  const isAnother = ["selectors", "window", "asOf", "includeInvalid"].some((key) => key in changes);
  return { ...view, ...(isAnother && { page: 1, windowProblem: undefined }), ...changes };
}

/** The filters and, if the timeline is zoomed, its window. A range has its end; a window does not. */
export function selectorsInWindow(
  { selectors, window }: Pick<View, "selectors" | "window">,
  marginNs = 1n,
) {
  if (!window) return selectors;
  const last = formatTime(BigInt(window[1]) * NS_PER_MS - marginNs);
  return [...selectors, `time=${shortTime(window[0])}..${shortTime(last)}`];
}

export interface ViewState {
  view: View;
  /** With the changes since the last render, which quick presses and slow answers build on. */
  latestView(): View;
  /** A run of steps, such as those of a zoom, is one entry in the browser's history. */
  change(changes: Partial<View>, isStep?: boolean): void;
}

/** What each panel is given. Every request names the pinned commit, so the panels agree. */
export interface Scope extends ViewState {
  pin: Pin;
  /** False also while the server cannot say. */
  isLatest: boolean;
}

export const pinParams = ({ version, commit_id }: Pin): Params => ({ as_of: version, commit_id });

export const snapshotParams = ({ view, pin }: Scope): Params => ({
  ...pinParams(pin),
  include_invalid: view.includeInvalid || undefined,
});

export function windowParams({ window }: View): Params {
  const [start, end] = window?.map(shortTime) ?? [];
  return { start, end };
}

export const laneParams = (scope: Scope): Params => ({
  ...snapshotParams(scope),
  select: scope.view.selectors,
  max_gap: scope.view.maxGap,
});
