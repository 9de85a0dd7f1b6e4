import type { SpanView, TimelineView } from "../../src/render/views.js";
import { urlOf } from "../api.js";
import { readableLength, readableTime, shortTime } from "../format.js";
import { Loaded, Notice } from "../panels/states.js";
import { TextForm } from "../panels/text-form.js";
import { useAnswer } from "../state/use-answer.js";
import { usePaced } from "../state/use-paced.js";
import { laneParams, type Scope } from "../state/view.js";
import { around, limited, panned, type Window, windowOf, zoomed } from "../state/window.js";
import { Calendar } from "./calendar.js";
import { type Move, Timeline } from "./timeline.js";

/** Two or three pixels each. */
const BINS = 400;

function movesFrom({ change }: Scope, shown: Window, timeline: TimelineView): Move[] {
  const to = (window: Window) => () => change({ window }, true);
  const toGap = (gap: SpanView | null) => gap && (() => change({ window: around(windowOf(gap)) }));
  const whole = () => change({ window: undefined });
  return [
    { title: "Previous gap", sign: "‹ Gap", keys: ["p"], go: toGap(timeline.previous_gap) },
    { title: "Next gap", sign: "Gap ›", keys: ["n"], go: toGap(timeline.next_gap) },
    { title: "Earlier", sign: "←", keys: ["ArrowLeft"], go: to(panned(shown, -0.25)) },
    { title: "Later", sign: "→", keys: ["ArrowRight"], go: to(panned(shown, 0.25)) },
    { title: "Zoom out", sign: "−", keys: ["-"], go: to(zoomed(shown, 2)) },
    { title: "Zoom in", sign: "+", keys: ["+", "="], go: to(zoomed(shown, 0.5)) },
    { title: "Show all", sign: "All", keys: ["0", "Home"], go: whole },
  ];
}

function Controls({ shown, moves }: { shown: Window; moves: Move[] }) {
  const length = readableLength(BigInt(shown[1] - shown[0]) * 1_000_000n);
  return (
    <>
      <output class="grow" aria-label="Window">
        {readableTime(shown[0])} to {readableTime(shown[1])} UTC <span class="muted">{length}</span>
      </output>
      <span class="joined">
        {moves.map(({ title, sign, keys, go }) => (
          <button
            key={title}
            type="button"
            aria-label={title}
            aria-disabled={!go}
            title={`${title} (${keys[0]})`}
            onClick={() => go?.()}
          >
            {sign}
          </button>
        ))}
      </span>
    </>
  );
}

export function Availability({ scope }: { scope: Scope }) {
  const { view, change } = scope;
  const [start, end] = usePaced(view.window, 120)?.map(shortTime) ?? [];
  const params = { ...laneParams(scope), start, end, bins: BINS };
  const answer = useAnswer<TimelineView>(urlOf("timeline", params));
  const extent = answer.data?.extent;
  const shown = extent && (view.window ?? limited(windowOf(extent)));
  const moves = shown ? movesFrom(scope, shown, answer.data!) : [];
  return (
    <section class="card" aria-label="Availability">
      <div class="toolbar">
        <h2 class={shown ? "" : "grow"}>Availability</h2>
        {shown && <Controls shown={shown} moves={moves} />}
        <TextForm onText={([maxGap]) => change({ maxGap: maxGap || undefined })}>
          <label class="muted">
            Ignore gaps up to{" "}
            <input key={view.maxGap} defaultValue={view.maxGap} placeholder="0s" size={4} />
          </label>
        </TextForm>
      </div>
      <Loaded answer={answer} what="the timeline">
        {(timeline) =>
          shown ? (
            <Timeline timeline={timeline} shown={shown} moves={moves} change={change} />
          ) : (
            <Notice title="Nothing to draw">No matching patch has an absolute time.</Notice>
          )
        }
      </Loaded>
      {shown && <Calendar scope={scope} shown={shown} />}
    </section>
  );
}
