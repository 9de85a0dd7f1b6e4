import type { Overview } from "../../src/serve/routes/views.js";
import { counted } from "../../src/wording.js";
import type { Scope } from "../state/view.js";
import { AsOfPicker } from "./as-of.js";

export const Brand = () => (
  <h1 class="brand">
    <img src="icon.svg" alt="" width={20} height={20} />
    Spoolhouse
  </h1>
);

interface HeaderProps {
  scope: Scope;
  overview: Overview | undefined;
  refresh(): void;
}

/** New commits are offered rather than shown, so that nothing moves under the reader. */
export function Header({ scope, overview, refresh }: HeaderProps) {
  const newCommits = scope.pin.latest_version - scope.pin.version;
  const place = overview?.archive ?? overview?.location;
  return (
    <header>
      <Brand />
      {place && (
        <span class="place" title={place}>
          {place.split(/[/\\]/).at(-1)}
        </span>
      )}
      <span class="totals muted">
        {overview && counted(overview.patches, "patch")}{" "}
        {overview && overview.failed_sources > 0 && (
          <button type="button" class="past" onClick={() => scope.change({ tab: "failures" })}>
            {counted(overview.failed_sources, "failed file")}
          </button>
        )}
      </span>
      {scope.view.asOf === undefined && newCommits > 0 && (
        <button type="button" class="accent" onClick={refresh}>
          Show {counted(newCommits, "new commit")}
        </button>
      )}
      <AsOfPicker scope={scope} refresh={refresh} />
      <a href="api/v1/openapi.json">API</a>
    </header>
  );
}
