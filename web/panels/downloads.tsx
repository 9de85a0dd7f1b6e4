import { useState } from "preact/hooks";
import { connection, type Params, request, urlOf } from "../api.js";
import { useEvent } from "../state/use-event.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", parquet: "Parquet", arrow: "Arrow" };

/** Through `fetch`, since a link can neither carry the token nor show why it was refused. */
async function save(params: Params, format: string): Promise<void> {
  const response = await request(urlOf("patches", { ...params, format }));
  const file = await response.blob().catch(() => {
    throw new Error("The download broke off, so nothing was saved.");
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `patches-v${params.as_of}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface Problem {
  /** It is shown only while the page asks the same. */
  asked: string;
  message: string;
  status: number | undefined;
}

export function Downloads({ params, isEmpty }: { params: Params; isEmpty: boolean }) {
  const [state, setState] = useState<{ isBusy?: boolean; problem?: Problem }>({});
  const asked = JSON.stringify(params);
  const problem = state.problem?.asked === asked ? state.problem : undefined;
  useEvent(connection, "up", () => {
    if ([0, 502, 503].includes(problem?.status ?? -1)) setState({});
  });
  const start = (format: string): void => {
    setState({ isBusy: true });
    save(params, format).then(
      () => setState({}),
      ({ message, status }) => setState({ problem: { asked, message, status } }),
    );
  };
  return (
    <>
      <span class="joined" role="toolbar" aria-label="Download" aria-busy={state.isBusy}>
        {Object.entries(FORMATS).map(([format, title]) => (
          <button
            key={format}
            type="button"
            title={`Download as .${format}`}
            disabled={isEmpty || state.isBusy}
            onClick={() => start(format)}
          >
            {title}
          </button>
        ))}
      </span>
      {problem && (
        <p class="problem" role="alert">
          {problem.message}
        </p>
      )}
    </>
  );
}
