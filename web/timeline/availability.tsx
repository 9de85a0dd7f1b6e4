import { NS_PER_MS } from "../../src/model/time.js";
import type { TimelineView } from "../../src/render/views.js";
import { getJson, urlOf } from "../api.js";
import { readableLength, readableTime } from "../format.js";
import { Loaded, Notice } from "../panels/states.js";
import { TextForm } from "../panels/text-form.js";
import { useAnswer } from "../state/use-answer.js";
import { laneParams, type Scope, windowParams } from "../state/view.js";
import { limited, panned, type Window, windowOf, zoomed } from "../state/window.js";
import type { Line } from "../waterfall/use-line.js";
import { Waterfall } from "../waterfall/waterfall.js";
import { Calendar } from "./calendar.js";
import { ChosenGap, useGapSteps } from "./chosen-gap.js";
import { type Move, MoveButtons } from "./moves.js";
import { Timeline } from "./timeline.js";

/** Two or three pixels each. */
const BINS = 400;
const PACE_MS = 120;

function movesFrom(scope: Scope, whole: Window, stepToGap: (step: 1 | -1) => void): Move[] {
  const { change, latestView } = scope;
  const by = (move: typeof zoomed, amount: number) => () =>
    change({ window: move(latestView().window ?? whole, amount) }, true);
  const showAll = () => change({ window: undefined, gap: undefined, distance: undefined });
  return [
    { title: "Previous gap", sign: "‹ Gap", keys: ["p"], go: () => stepToGap(-1) },
    { title: "Next gap", sign: "Gap ›", keys: ["n"], go: () => stepToGap(1) },
    { title: "Earlier", sign: "←", keys: ["ArrowLeft"], go: by(panned, -0.25) },
    { title: "Later", sign: "→", keys: ["ArrowRight"], go: by(panned, 0.25) },
    { title: "Zoom out", sign: "−", keys: ["-"], go: by(zoomed, 2) },
    { title: "Zoom in", sign: "+", keys: ["+", "="], go: by(zoomed, 0.5) },
    { title: "Show all", sign: "All", keys: ["0", "Home"], go: showAll },
  ];
}

function Controls({ shown, moves }: { shown: Window; moves: Move[] }) {
  const length = readableLength(BigInt(shown[1] - shown[0]) * NS_PER_MS);
  return (
    <>
      <output class="grow" aria-label="Window">
        {readableTime(shown[0])} to {readableTime(shown[1])} UTC <span class="muted">{length}</span>
      </output>
      <MoveButtons moves={moves} />
    </>
  );
}

function MaxGap({ scope }: { scope: Scope }) {
  const { view, change } = scope;
  const apply = async ([text]: string[]): Promise<void> => {
    const maxGap = text || undefined;
    await getJson(urlOf("timeline", { ...laneParams(scope), max_gap: maxGap, bins: 1 }));
    change({ maxGap });
  };
  return (
    <TextForm key={view.maxGap} onText={apply}>
      <label class="muted">
        Ignore gaps up to <input defaultValue={view.maxGap} placeholder="0s" size={4} />
      </label>
    </TextForm>
  );
}

export function Availability({ scope, line }: { scope: Scope; line: Line | undefined }) {
  const { view } = scope;
  const params = {
    ...laneParams(scope),
    ...windowParams(view),
    lane: view.gap?.lane ?? view.line,
    bins: BINS,
  };
  const answer = useAnswer<TimelineView>(urlOf("timeline", params), { paceMs: PACE_MS });
  const { stepToGap, deadEnd } = useGapSteps(scope);
  const extent = answer.lastData?.extent;
  const whole = extent && limited(windowOf(extent));
  const shown = whole && (view.window ?? whole);
  const moves = whole ? movesFrom(scope, whole, stepToGap) : [];
  return (
    <section class="card availability" aria-label="Availability">
      <div class="toolbar">
        <h2>Availability</h2>
        {shown && <Controls shown={shown} moves={moves} />}
      </div>
      <Loaded answer={answer} what="the timeline" isEmpty={({ extent }) => !extent}>
        {(timeline) =>
          shown ? (
            <Timeline
              scope={scope}
              line={line?.lastLane.id}
              timeline={timeline}
              shown={shown}
              moves={moves}
            />
          ) : (
            <Notice title="Nothing to draw">No matching patch has an absolute time.</Notice>
          )
        }
      </Loaded>
      {(shown || view.maxGap) && (
        <div class="gap-bar">
          <ChosenGap scope={scope} deadEnd={deadEnd} />
          <MaxGap scope={scope} />
        </div>
      )}
      {shown && line && (
        <Waterfall key={line.lastLane.id} scope={scope} line={line} window={shown} moves={moves} />
      )}
      {whole && <Calendar scope={scope} whole={whole} />}
    </section>
  );
}
