import type { Overview } from "../src/serve/routes/views.js";
import { type Page, urlOf } from "./api.js";
import type { CommitRow } from "./panels/as-of.js";
import { CommandBar } from "./panels/command-bar.js";
import { Filters } from "./panels/filters.js";
import { Brand, Header } from "./panels/header.js";
import { Results } from "./panels/results.js";
import { Loaded, Notice } from "./panels/states.js";
import { TokenForm } from "./panels/token-form.js";
import { useAnswer } from "./state/use-answer.js";
import { useView } from "./state/use-view.js";
import { type Scope, snapshotParams } from "./state/view.js";
import { Availability } from "./timeline/availability.js";

function Explorer({ scope, refresh }: { scope: Scope; refresh(): void }) {
  const overview = useAnswer<Overview>(urlOf("overview", snapshotParams(scope)));
  const index = overview.data?.location?.replace(/(?<=.)\/\.spoolhouse$/, "");
  return (
    <div class="explorer">
      <Header scope={scope} overview={overview.data} refresh={refresh} />
      <Filters scope={scope} />
      <main>
        {overview.data?.parts === 0 ? (
          <Notice title="This index has no patches yet">
            Add some with <code>spoolhouse update</code> or <code>spoolhouse append</code>.
          </Notice>
        ) : (
          <Availability scope={scope} />
        )}
        <Results scope={scope} />
      </main>
      <CommandBar view={scope.view} index={index ?? "INDEX"} />
    </div>
  );
}

export function App() {
  const [view, change] = useView();
  const commit = useAnswer<Page<CommitRow>>(urlOf("log", { as_of: view.asOf, limit: 1 }));
  if (commit.data) {
    const scope = { view, change, version: commit.data.version };
    return <Explorer scope={scope} refresh={commit.reload} />;
  }
  return (
    <main class="entrance">
      <Brand />
      {commit.error?.status === 401 ? (
        <TokenForm onToken={commit.reload} />
      ) : (
        <Loaded answer={commit} what="the index">
          {() => null}
        </Loaded>
      )}
      {commit.error?.status === 400 && (
        <button type="button" onClick={() => change({ asOf: undefined })}>
          Show the latest version
        </button>
      )}
    </main>
  );
}
