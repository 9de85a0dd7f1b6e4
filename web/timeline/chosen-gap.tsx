/** The gap that was clicked or stepped to. It stays on screen, and in the URL. */
import { useRef } from "preact/hooks";
import { parseTime } from "../../src/model/time.js";
import type { GapStepView } from "../../src/render/views.js";
import { getJson, urlOf } from "../api.js";
import { grouped, readableLength, readableTime } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import { useFailure } from "../state/use-failure.js";
import { TOUCH, useMedia } from "../state/use-media.js";
import { laneParams, type Scope, type View, windowParams } from "../state/view.js";
import { around, windowOf } from "../state/window.js";

const gapParams = ({ gap }: View) => ({ lane: gap?.lane, gap: gap?.start });

/** Each step waits for the one before, so that quick presses all count. */
export function useGapSteps(scope: Scope) {
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const [stop, setStop] = useFailure<{ error: Error; view: View }>();
  const take = async (step: 1 | -1): Promise<void> => {
    const view = scope.latestView();
    const params = { ...laneParams({ ...scope, view }), ...windowParams(view), ...gapParams(view) };
    const { gap } = await getJson<GapStepView>(urlOf("gap", { ...params, step }));
    if (!gap) throw new Error(`There is no ${step > 0 ? "later" : "earlier"} gap.`);
    // The reader may have gone elsewhere meanwhile.
    if (scope.latestView() !== view) return;
    scope.change({ window: around(windowOf(gap)), gap: { lane: gap.lane_id, start: gap.start } });
  };
  const stepToGap = (step: 1 | -1): void => {
    queue.current = queue.current
      .then(() => take(step))
      .catch((error) => setStop({ error, view: scope.latestView() }));
  };
  return { stepToGap, deadEnd: stop?.view === scope.view ? stop.error.message : undefined };
}

function GapFacts({ scope }: { scope: Scope }) {
  const { data } = useAnswer<GapStepView>(
    urlOf("gap", { ...laneParams(scope), ...gapParams(scope.view) }),
  );
  if (!data) return null;
  if (!data.gap) return <span class="muted">The chosen gap is not among those in view.</span>;
  const { lane, start, end, open, number } = data.gap;
  const length = readableLength(parseTime(end)! - parseTime(start)!);
  return (
    <>
      <strong>
        Gap {grouped(number)} of {grouped(data.gaps)}: {length}
        {open && " and still open"}
      </strong>{" "}
      <span>
        {readableTime(start)} to {readableTime(end)}
      </span>{" "}
      <span class="muted">{lane}</span>
    </>
  );
}

const HINTS = {
  touch: "Tap a gap for its times. Pinch to zoom, and drag to pan.",
  mouse: "Click a gap, or press n for the next. Scroll or drag to zoom, Shift-drag to pan.",
};

export function ChosenGap({ scope, deadEnd }: { scope: Scope; deadEnd: string | undefined }) {
  const hint = HINTS[useMedia(TOUCH) ? "touch" : "mouse"];
  return (
    <output class="grow" aria-label="Gap">
      {scope.view.gap ? <GapFacts scope={scope} /> : <span class="muted">{hint}</span>}{" "}
      {deadEnd && <span class="problem">{deadEnd}</span>}
    </output>
  );
}
