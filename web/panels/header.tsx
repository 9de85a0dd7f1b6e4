import type { Totals } from "../../src/serve/routes/views.js";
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
  totals: Totals | undefined;
  refresh(): void;
}

/** New commits are offered rather than shown, so that nothing moves under the reader. */
export function Header({ scope, totals, refresh }: HeaderProps) {
  const newCommits = scope.pin.latest_version - scope.pin.version;
  const place = totals?.archive ?? totals?.location;
  return (
    <header>
      <Brand />
      {place && (
        <span class="place" title={place}>
          {place.split(/[/\\]/).at(-1)}
        </span>
      )}
      <span class="totals muted">
        {totals && counted(totals.patches, "patch")}{" "}
        {totals && totals.failed_sources > 0 && (
          <button type="button" class="past" onClick={() => scope.change({ tab: "failures" })}>
            {counted(totals.failed_sources, "failed file")}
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
