/** What a client is told when its request gets no result. */
import { type ErrorCode, SpoolhouseError } from "../errors.js";
import { RowLimitError } from "../model/answers/row-limit.js";
import { counted } from "../wording.js";

/** A status, and a message that is safe to show to any client. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function tooManyRows(maxRows: number): Refusal {
  const limit = `The result has more than ${counted(maxRows, "row")}, which is this server's limit.`;
  return new Refusal(413, `${limit} Select less, such as a shorter time.`);
}

/** Clients get these words in place of the errors' own, which name files, buckets and hosts. */
const FAULTS: Partial<Record<ErrorCode, [status: number, message: string]>> = {
  "not-an-index": [503, "The index is no longer there."],
  unavailable: [503, "The index cannot be read just now."],
  damaged: [500, "The index is damaged."],
  unreadable: [500, "A data file cannot be read, or is outside the roots of --samples."],
  "source-changed": [500, "A data file has changed or gone since it was indexed."],
  unsupported: [500, "The index needs a newer release of Spoolhouse."],
};

/** Anything that is not the client's fault goes to `report`, and the client learns little of it. */
export function refusalFor(error: unknown, report: (error: unknown) => void): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof RowLimitError) return tooManyRows(error.maxRows);
  const { code, statusCode = 500, message } = error as Error & Record<string, never>;
  if (error instanceof SpoolhouseError && error.code === "invalid-input") {
    return new Refusal(400, message);
  }
  if (statusCode < 500 && String(code).startsWith("FST_")) return new Refusal(statusCode, message);
  report(error);
  const fault = error instanceof SpoolhouseError ? FAULTS[error.code] : undefined;
  const [status, summary] = fault ?? [500, "The server failed."];
  return new Refusal(status, `${summary} The server's log has the details.`);
}
