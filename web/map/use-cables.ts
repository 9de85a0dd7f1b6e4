import type { LaneView } from "../../src/render/views.js";
import { getJson, urlOf } from "../api.js";
import { useAnswer } from "../state/use-answer.js";
import { type Scope, selectorsInWindow, snapshotParams } from "../state/view.js";
import { type Cable, cableOf, type Feature } from "./cable.js";

const load = async (url: string, signal: AbortSignal): Promise<Cable[]> =>
  (await getJson<{ features: Feature[] }>(url, signal)).features.map(cableOf);

/** Those of the patches that match. */
export function useCables(scope: Scope, select: string[], isPaused = false): Cable[] | undefined {
  const url = urlOf("geometry", { ...snapshotParams(scope), select });
  return useAnswer(url, { load, paceMs: 400, isPaused }).lastData;
}

/** A line with several geometries, as after a repair, has those of the window. */
export function useLineCables(scope: Scope, lane: LaneView): Cable[] {
  const selectors = [...scope.view.selectors, ...lane.selectors];
  const all = useCables(scope, selectors) ?? [];
  const hasSeveral = all.some(({ id }) => id !== all[0]!.id);
  const inWindow = useCables(scope, selectorsInWindow({ ...scope.view, selectors }), !hasSeveral);
  return hasSeveral ? (inWindow ?? []) : all;
}
