/** All that the page shows follows from the view, and the URL holds the view. */
import { parseTime } from "../../src/model/time.js";
import type { Params } from "../api.js";
import { shortTime } from "../format.js";
import { limited, type Window, windowOf } from "./window.js";

export type PatchId = [path: string, id: string, baseUri: string | null];

export interface View {
  selectors: string[];
  /** Absent when the whole archive is in view. */
  window: Window | undefined;
  asOf: string | undefined;
  includeInvalid: boolean;
  maxGap: string | undefined;
  tab: "patches" | "sets";
  patch: PatchId | undefined;
  set: string | undefined;
}

function readWindow(start = "", end = ""): Window | undefined {
  if (!(parseTime(start)! < parseTime(end)!)) return undefined;
  return limited(windowOf({ start, end }));
}

export function readView(search: string): View {
  const params = new URLSearchParams(search);
  const get = (name: string): string | undefined => params.get(name) || undefined;
  const path = get("path");
  return {
    selectors: params.getAll("select"),
    window: readWindow(get("start"), get("end")),
    asOf: get("as_of"),
    includeInvalid: get("include_invalid") === "true",
    maxGap: get("max_gap"),
    tab: get("tab") === "sets" ? "sets" : "patches",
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
    tab: view.tab === "sets" ? "sets" : undefined,
    path: view.patch?.[0],
    patch: view.patch?.[1],
    base_uri: view.patch?.[2],
    set: view.set,
  };
  for (const [name, value] of Object.entries(single)) if (value != null) params.set(name, value);
  // These need no escape in a query string, and the URL reads better without.
  return params.size === 0 ? "" : `?${String(params).replace(/%3A|%2F/g, decodeURIComponent)}`;
}

/** The filters and, if the timeline is zoomed, its window. */
export const selectorsInWindow = ({ selectors, window }: Pick<View, "selectors" | "window">) =>
  window ? [...selectors, `time=${window.map(shortTime).join("..")}`] : selectors;

/** What each panel is given. Every request names `version`, so the panels agree with each other. */
export interface Scope {
  view: View;
  version: number;
  /** A passing change, such as a step of a zoom, leaves no entry in the browser's history. */
  change(changes: Partial<View>, isPassing?: boolean): void;
}

export const snapshotParams = ({ view, version }: Scope): Params => ({
  as_of: version,
  include_invalid: view.includeInvalid || undefined,
});

export const laneParams = (scope: Scope): Params => ({
  ...snapshotParams(scope),
  select: scope.view.selectors,
  max_gap: scope.view.maxGap,
});
