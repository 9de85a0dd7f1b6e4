/** The line whose waterfall is shown. */
import { findLane } from "../../src/render/lane-names.js";
import type { LaneView, TimelineView } from "../../src/render/views.js";
import { urlOf } from "../api.js";
import { useAnswer } from "../state/use-answer.js";
import { laneParams, NO_LINE, type Scope } from "../state/view.js";

export interface Line {
  /** As the present filters have it. Undefined while they load. */
  lane: LaneView | undefined;
  /** Meanwhile, the one before. */
  lastLane: LaneView;
}

/** The chosen line. If none is chosen, or the filters leave it out, the first that they keep. */
export function useLine(scope: Scope, hasSamples: boolean): Line | undefined {
  const { line } = scope.view;
  const isShown = line === undefined ? hasSamples : line !== NO_LINE;
  const url = urlOf("timeline", { ...laneParams(scope), lane: line, bins: 1 });
  const { data, lastData } = useAnswer<TimelineView>(url, { isPaused: !isShown });
  const lanes = lastData?.lanes ?? [];
  const lastLane = lanes[findLane(lanes, line)] ?? lanes[0];
  return isShown && lastLane ? { lane: data && lastLane, lastLane } : undefined;
}
