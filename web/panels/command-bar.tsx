import { useRef, useState } from "preact/hooks";
import type { TimelineView } from "../../src/render/views.js";
import type { Totals } from "../../src/serve/routes/views.js";
import { urlOf } from "../api.js";
import { shortTime } from "../format.js";
import {
  commandFor,
  isOfPicture,
  PICTURE_VERBS,
  pythonFor,
  VERBS,
  type Verb,
} from "../state/command.js";
import { writeRange } from "../state/range.js";
import { escapeName, escapeValue } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { laneParams, type Scope, selectorsInWindow } from "../state/view.js";
import type { Line } from "../waterfall/use-line.js";

const LANGUAGES = { Shell: commandFor, Python: pythonFor };

type Language = keyof typeof LANGUAGES;

/** The timeline measures every line to the last sample of any. A command does so only with a window. */
function useMeasuredScope(scope: Scope, verb: Verb): Scope {
  const { view } = scope;
  const needsWindow = view.tab === "patches" && !view.window && ["gaps", "coverage"].includes(verb);
  const { data } = useAnswer<TimelineView>(urlOf("timeline", { ...laneParams(scope), bins: 1 }), {
    isPaused: !needsWindow,
  });
  if (!needsWindow || !data?.extent) return scope;
  const selectors = [...view.selectors, `time=${shortTime(data.extent.start)}..`];
  return { ...scope, view: { ...view, selectors } };
}

/** With the selectors for the line, the channels and the time that the picture shows. */
function pictureScope(scope: Scope, { lastLane, measures }: Line): Scope {
  const { view } = scope;
  const { dim = "distance", dim_units } = measures ?? {};
  // A bare `channel` would mean the attr, and a bare number metres.
  const name = dim === "distance" ? dim : `coord.${escapeName(dim)}`;
  const units = dim_units && dim_units !== "m" ? ` ${escapeValue(dim_units)}` : "";
  const channels = view.distance ? [`${name}=${writeRange(view.distance)}${units}`] : [];
  const selectors = [...new Set([...view.selectors, ...lastLane.selectors, ...channels])];
  // A range takes a sample that lies just past its end, by up to 1% of a step or half a millisecond.
  const margin = BigInt(Math.ceil(Math.min(Math.abs(Number(lastLane.step)) / 50, 1e6)) || 1);
  const inWindow = selectorsInWindow({ ...view, selectors }, margin);
  return { ...scope, view: { ...view, selectors: inWindow, window: undefined } };
}

interface CommandBarProps {
  scope: Scope;
  totals: Totals | undefined;
  line: Line | undefined;
}

export function CommandBar({ scope, totals, line }: CommandBarProps) {
  const [chosenLanguage, setLanguage] = useState<Language>();
  const [chosenVerb, setVerb] = useState<Verb>();
  const language = chosenLanguage ?? (line ? "Python" : "Shell");
  const verbs = line && scope.view.tab === "patches" ? [...PICTURE_VERBS, ...VERBS] : VERBS;
  const verb = verbs.find((each) => each === chosenVerb) ?? verbs[0]!;
  const measured = useMeasuredScope(scope, verb);
  const [copied, setCopied] = useState("");
  const code = useRef<HTMLElement>(null);
  const index = totals?.location?.replace(/(?<=.)\/\.spoolhouse$/, "") ?? "INDEX";
  const asked = isOfPicture(verb) ? pictureScope(scope, line!) : measured;
  const command = LANGUAGES[language](asked, verb, index, line?.measures?.units ?? undefined);
  const copy = async (): Promise<void> => {
    // Plain HTTP has no clipboard, and there the selection is left for the user to copy.
    getSelection()?.selectAllChildren(code.current!);
    if (!isSecureContext) return;
    await navigator.clipboard.writeText(command);
    setCopied(command);
  };
  return (
    <footer>
      <span class="joined">
        {(Object.keys(LANGUAGES) as Language[]).map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === language}
            onClick={() => setLanguage(name)}
          >
            {name}
          </button>
        ))}
      </span>
      {scope.view.tab === "patches" && (
        <select
          aria-label="Command"
          onChange={(event) => setVerb(event.currentTarget.value as Verb)}
        >
          {verbs.map((name) => (
            <option key={name} selected={name === verb}>
              {name}
            </option>
          ))}
        </select>
      )}
      <code ref={code}>{command}</code>
      <button type="button" onClick={copy}>
        {copied === command ? "Copied" : "Copy"}
      </button>
    </footer>
  );
}
