import { useEffect, useState } from "preact/hooks";
import type { Overview } from "../../src/serve/routes/views.js";
import { counted } from "../../src/wording.js";
import { getJson, urlOf } from "../api.js";
import type { Scope } from "../state/view.js";
import { AsOfPicker } from "./as-of.js";

const POLL_MS = 5000;

export const Brand = () => (
  <h1 class="brand">
    <img src="icon.svg" alt="" width={20} height={20} />
    Spoolhouse
  </h1>
);

function useLatestVersion(): number | undefined {
  const [latest, setLatest] = useState<number>();
  useEffect(() => {
    const timer = setInterval(async () => {
      if (document.hidden) return;
      const health = await getJson<{ version: number }>(urlOf("health")).catch(() => undefined);
      setLatest(health?.version);
    }, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return latest;
}

interface HeaderProps {
  scope: Scope;
  overview: Overview | undefined;
  refresh(): void;
}

/** New commits are offered rather than shown, so that nothing moves under the reader. */
export function Header({ scope, overview, refresh }: HeaderProps) {
  const latest = useLatestVersion() ?? scope.version;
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
        {overview && counted(overview.patches, "patch")}
        {overview?.failed_sources
          ? ` · ${counted(overview.failed_sources, "unreadable file")}`
          : ""}
      </span>
      {scope.view.asOf === undefined && latest > scope.version && (
        <button type="button" class="accent" onClick={refresh}>
          Show {counted(latest - scope.version, "new commit")}
        </button>
      )}
      <AsOfPicker scope={scope} refresh={refresh} />
      <a href="api/v1/openapi.json">API</a>
    </header>
  );
}
