import { useState } from "preact/hooks";
import { ApiError, type Params, request, urlOf } from "../api.js";
import { useFailure } from "../state/use-failure.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", parquet: "Parquet", arrow: "Arrow" };

/** Through `fetch`, since a link can neither carry the token nor show why it was refused. */
async function save(params: Params, format: string): Promise<void> {
  const response = await request(urlOf("patches", { ...params, format }));
  const file = await response.blob().catch(() => {
    throw new ApiError(0, "The download broke off, so nothing was saved.");
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `patches-v${params.as_of}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function Downloads({ params, isEmpty }: { params: Params; isEmpty: boolean }) {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useFailure<{ error: Error; asked: string }>();
  const asked = JSON.stringify(params);
  const problem = failure?.asked === asked ? failure.error : undefined;
  const start = (format: string): void => {
    setBusy(true);
    setFailure(undefined);
    save(params, format)
      .catch((error) => setFailure({ error, asked }))
      .finally(() => setBusy(false));
  };
  return (
    <>
      <span class="joined" role="toolbar" aria-label="Download" aria-busy={isBusy}>
        {Object.entries(FORMATS).map(([format, title]) => (
          <button
            key={format}
            type="button"
            title={`Download as .${format}`}
            disabled={isEmpty || isBusy}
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
