/** Requests to web servers, for an index's objects and for data files. They carry no credentials. */
import type { IncomingMessage } from "node:http";
import redirects from "follow-redirects";
import { SpoolhouseError } from "../errors.js";
import { type Agents, explainNetworkError, openAgents } from "./network.js";
import { IDLE_TIMEOUT_MS, isFinalStatus, Pause, type Request, withRetries } from "./requests.js";

export class HttpStatusError extends Error {
  readonly status: number;
  readonly retryAfter: string | undefined;

  constructor({ statusCode, headers }: IncomingMessage) {
    super(`the server answered ${statusCode}.`);
    this.status = statusCode!;
    this.retryAfter = headers["retry-after"];
  }
}

const webStatus = (error: unknown) => (error instanceof HttpStatusError ? error.status : undefined);

export class WebClient {
  readonly #agents: Agents;
  readonly #pauses = new Map<string, Pause>();

  static async open(): Promise<WebClient> {
    return new WebClient(await openAgents(process.env.SSL_CERT_FILE || undefined));
  }

  private constructor(agents: Agents) {
    this.#agents = agents;
  }

  /** One GET, with its redirects. It gives the reply whatever its status. */
  get(url: URL, signal: AbortSignal, headers: Record<string, string>): Promise<IncomingMessage> {
    const options = {
      signal,
      agents: this.#agents,
      // A range of a compressed reply would count the compressed bytes.
      headers: { "accept-encoding": "identity", "user-agent": "spoolhouse", ...headers },
      beforeRedirect({ protocol }: { protocol?: string | null }) {
        if (url.protocol === "https:" && protocol !== "https:") {
          throw new Error("it leads from https to plain http");
        }
      },
    };
    const client = url.protocol === "https:" ? redirects.https : redirects.http;
    return new Promise((resolve, reject) => client.get(url, options, resolve).on("error", reject));
  }

  /** Makes a request for this URL, as often as it takes. */
  async send<T>(url: string, request: Request<T>): Promise<T> {
    const { origin } = new URL(url);
    if (!this.#pauses.has(origin)) this.#pauses.set(origin, new Pause());
    const rules = {
      timeoutMs: IDLE_TIMEOUT_MS,
      statusOf: webStatus,
      isFinal: (error: unknown) => isFinalStatus(webStatus(error)),
      retryAfterOf: (error: unknown) => (error as HttpStatusError).retryAfter,
      pause: this.#pauses.get(origin)!,
    };
    try {
      return await withRetries(rules, request);
    } catch (cause) {
      if (cause instanceof SpoolhouseError) throw cause;
      const reason =
        cause instanceof HttpStatusError
          ? `the server answered ${cause.status}${cause.retryAfter ? ` (Retry-After: ${cause.retryAfter})` : ""}.`
          : explainNetworkError(cause, "SSL_CERT_FILE", "the URL");
      throw new SpoolhouseError("unavailable", `Cannot read ${url}: ${reason}`, { cause });
    }
  }

  close(): void {
    this.#agents.http.destroy();
    this.#agents.https.destroy();
  }
}
