import type { Totals } from "../src/serve/routes/views.js";
import { urlOf } from "./api.js";
import { Filters } from "./filters/filters.js";
import { CommandBar } from "./panels/command-bar.js";
import { Brand, Header } from "./panels/header.js";
import { Results } from "./panels/results.js";
import { Notice } from "./panels/states.js";
import { TokenForm } from "./panels/token-form.js";
import { useAnswer } from "./state/use-answer.js";
import { type Pinned, usePin } from "./state/use-pin.js";
import { useView } from "./state/use-view.js";
import { type Scope, snapshotParams, type View } from "./state/view.js";
import { Availability } from "./timeline/availability.js";
import { useLine } from "./waterfall/use-line.js";

/** What the reader must know to trust the rest of the page. */
function warningsOf({ pin, error, hasMoved }: Pinned, { windowProblem }: View): string[] {
  return [
    error && `${error.message} The page is as of v${pin!.version}, and will reconnect by itself.`,
    hasMoved &&
      "The version that was on show is gone: the index was made anew, or vacuum removed it. " +
        `Everything is now as of v${pin!.version}.`,
    windowProblem && `The link's time window was left out, since ${windowProblem}.`,
  ].filter((warning) => typeof warning === "string");
}

interface ExplorerProps {
  scope: Scope;
  warnings: string[];
  refresh(): void;
}

function Explorer({ scope, warnings, refresh }: ExplorerProps) {
  const answer = useAnswer<Totals>(urlOf("totals", snapshotParams(scope)));
  const line = useLine(scope, answer.lastData?.samples === true);
  return (
    <div class="explorer">
      <Header scope={scope} totals={answer.data} refresh={refresh} />
      <Filters scope={scope} />
      <main>
        {warnings.map((warning) => (
          <p key={warning} class="warning" role="alert">
            {warning}
          </p>
        ))}
        <Availability scope={scope} line={line} />
        <Results scope={scope} totals={answer.data} />
      </main>
      <CommandBar scope={scope} totals={answer.lastData} line={line} />
    </div>
  );
}

export function App() {
  const state = useView();
  const { refresh, ...pinned } = usePin(state.view.asOf);
  const { pin, error } = pinned;
  const isRefused = error?.status === 400 || error?.status === 401;
  if (pin && !isRefused) {
    const scope = { ...state, pin, isLatest: !error && pin.version === pin.latest_version };
    return <Explorer scope={scope} warnings={warningsOf(pinned, state.view)} refresh={refresh} />;
  }
  return (
    <main class="entrance">
      <Brand />
      {error?.status === 401 ? (
        <TokenForm onToken={refresh} />
      ) : error ? (
        <Notice
          title={error.status === 400 ? "Cannot show that version" : "Cannot open the index"}
          isFailure
        >
          {error.message}
        </Notice>
      ) : (
        <p class="notice loading">Opening the index…</p>
      )}
      {error?.status === 400 && (
        <button type="button" onClick={() => state.change({ asOf: undefined })}>
          Show the latest version
        </button>
      )}
    </main>
  );
}
