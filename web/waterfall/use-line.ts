/** The line whose waterfall is shown. */
import { useState } from "preact/hooks";
import { findLane } from "../../src/render/lane-names.js";
import type { LaneView, TimelineView } from "../../src/render/views.js";
import { urlOf } from "../api.js";
import { useAnswer } from "../state/use-answer.js";
import { laneParams, NO_LINE, type Scope } from "../state/view.js";
import type { Measures } from "./grid.js";

export interface Line {
  /** As the present filters have it. Undefined while they load. */
  lane: LaneView | undefined;
  /** Meanwhile, the one before. */
  lastLane: LaneView;
  /** Those of its picture, which tells them once it has come. */
  measures: Measures | undefined;
  setMeasures(measures: Measures | undefined): void;
}

const stepOf = ({ step }: LaneView): number => Math.abs(Number(step)) || Number.MAX_VALUE;

/**
 * The chosen line. If none is chosen, or the filters leave it out, the first of those that are sampled
 * fastest, which is raw data rather than a decimated copy.
 */
export function useLine(scope: Scope, hasSamples: boolean): Line | undefined {
  const { line } = scope.view;
  const isShown = line === undefined ? hasSamples : line !== NO_LINE;
  const url = urlOf("timeline", { ...laneParams(scope), lane: line, bins: 1 });
  const { data, lastData } = useAnswer<TimelineView>(url, { isPaused: !isShown });
  const [measures, setMeasures] = useState<Measures>();
  const lanes = lastData?.lanes ?? [];
  const lastLane =
    lanes[findLane(lanes, line)] ?? lanes.toSorted((a, b) => stepOf(a) - stepOf(b))[0];
  return isShown && lastLane
    ? { lane: data && lastLane, lastLane, measures, setMeasures }
    : undefined;
}
