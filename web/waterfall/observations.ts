/** The observations that lie on a line's picture. */
import type { LaneView } from "../../src/render/views.js";
import { type ApiError, getRows, urlOf } from "../api.js";
import { millisecondsOf } from "../format.js";
import { attrText, type Patch } from "../panels/patch.js";
import type { Range } from "../state/range.js";
import { equals, selectedNames } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { type Scope, selectorsInWindow, snapshotParams } from "../state/view.js";
import type { Window } from "../state/window.js";
import { converted, type Measures } from "./grid.js";

export const MOST_OBSERVATIONS = 2000;

/** With no span of time or of distance, it holds for all. */
export interface Observation {
  condition: string;
  window: Window | undefined;
  distance: Range | undefined;
}

/** An observation that lacks an attr holds for every value of it. */
function isOnLine({ attrs }: Patch, { selectors }: LaneView): boolean {
  return selectedNames(selectors).every(
    (name) =>
      !Object.hasOwn(attrs, name) || selectors.includes(equals(name, attrText(attrs[name]))),
  );
}

function observationOf({ condition, coords }: Patch, { dim, dim_units }: Measures): Observation {
  // On a line with no distances, an observation's distances count channels.
  const { time, distance, [dim]: along = distance?.units ? undefined : distance } = coords;
  const spanOf = (ends: unknown[], read: (end: string) => number) =>
    ends.includes(undefined) ? undefined : (ends.map((end) => read(String(end))) as Range);
  return {
    condition: condition!,
    window: time?.kind === "time" ? spanOf([time.min, time.max], millisecondsOf) : undefined,
    distance:
      along && spanOf([along.min, along.max], (end) => converted(+end, along.units, dim_units)),
  };
}

const loadRecords = (url: string, signal: AbortSignal): Promise<Patch[]> =>
  getRows<Patch>(url, signal).catch((error: ApiError) => {
    // An index with no observations does not know the name `condition`.
    if (error.status === 400) return [];
    throw error;
  });

export function useObservations(scope: Scope, lane: LaneView, window: Window, grid?: Measures) {
  const select = selectorsInWindow({ selectors: ["condition=**"], window });
  const url = urlOf("patches", { ...snapshotParams(scope), select, limit: MOST_OBSERVATIONS });
  const isPaused = !scope.view.overlay;
  const { lastData, error } = useAnswer(url, { load: loadRecords, paceMs: 400, isPaused });
  const records = isPaused ? [] : (lastData ?? []);
  return {
    observations: records.flatMap((each) =>
      grid && isOnLine(each, lane) ? observationOf(each, grid) : [],
    ),
    isPartial: records.length === MOST_OBSERVATIONS,
    error: isPaused ? undefined : error,
  };
}
