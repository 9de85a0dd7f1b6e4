import { useState } from "preact/hooks";
import { type Params, request, urlOf } from "../api.js";

const FORMATS = { csv: "CSV", parquet: "Parquet", arrow: "Arrow" };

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

export function Downloads({ params, isEmpty }: { params: Params; isEmpty: boolean }) {
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  const start = (format: string): void => {
    setState({ isBusy: true });
    save(params, format).then(
      () => setState({}),
      (error) => setState({ problem: error.message }),
    );
  };
  return (
    <>
      {state.problem && (
        <span class="problem" role="alert">
          {state.problem}
        </span>
      )}
      <span class="muted">{state.isBusy ? "Downloading…" : "Download"}</span>
      <span class="joined">
        {Object.entries(FORMATS).map(([format, title]) => (
          <button
            key={format}
            type="button"
            disabled={isEmpty || state.isBusy}
            onClick={() => start(format)}
          >
            {title}
          </button>
        ))}
      </span>
    </>
  );
}
