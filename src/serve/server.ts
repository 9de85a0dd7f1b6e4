import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { type ServerResponse, STATUS_CODES } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout } from "node:timers/promises";
import Fastify, { type FastifyInstance, type FastifyReply } from "fastify";
import type { Index } from "../api/index.js";
import { Painter } from "../api/pictures.js";
import { invalidInput, SpoolhouseError } from "../errors.js";
import { DEFAULT_CODES, parseCodes } from "../model/fdsn/seed-codes.js";
import { quoted } from "../wording.js";
import { dropIfStalled } from "./download.js";
import { availabilityRoutes, FDSN } from "./fdsn/routes.js";
import { addGuards, boundToLoopback, isLoopback, requireToken } from "./guards.js";
import { limitsFrom, type ServeLimits } from "./limits.js";
import { addPage } from "./page.js";
import { Refusal, refusalFor } from "./refusals.js";
import { addDocument, describeInvalid } from "./routes/openapi.js";
import { API, addHealthRoute, addRoutes } from "./routes/routes.js";
import { readTimelineAhead } from "./routes/timeline.js";
import { createService, type Service } from "./service.js";

export interface ServeOptions extends Partial<ServeLimits> {
  /** By default 127.0.0.1. */
  host?: string | undefined;
  /** By default any free port. */
  port?: number | undefined;
  /** Clients must send it as a bearer token. */
  token?: string | undefined;
  /** Serve other machines although there is no token. */
  public?: boolean | undefined;
  /** Give pictures and traces, from files under these folders or URLs. `true` is the index's archive. */
  samples?: boolean | readonly string[] | undefined;
  /** Names to answer to besides loopback's, such as that of a proxy in front. */
  allowedHosts?: readonly string[] | undefined;
  /** `NET.STA.LOC.CHA`: the FDSN codes of patches that lack their own. */
  defaultCodes?: string | undefined;
  /** Gets the failures whose details clients are not told. */
  onError?: ((error: unknown) => void) | undefined;
}

export interface Server {
  url: string;
  /** Gives requests in progress a few seconds, then cancels them. Leaves the index open. */
  close(): Promise<void>;
}

const GRACE_MS = 5000;
const HEADER_BYTES = 65_536;

async function createApp(service: Service, options: ServeOptions): Promise<FastifyInstance> {
  const { token, allowedHosts = [], defaultCodes = DEFAULT_CODES } = options;
  const { maxUrlLength, stallTimeoutMs } = service.limits;
  // Bad codes should stop the server now, and not fail each request.
  parseCodes(defaultCodes);
  const refuse = (error: unknown, _: unknown, reply: FastifyReply): void => {
    const { status, message } = refusalFor(error, service.report);
    if (status === 503) reply.header("retry-after", 5);
    reply.code(status).send({ error: STATUS_CODES[status], message });
  };
  const app = Fastify({
    http: { maxHeaderSize: maxUrlLength + HEADER_BYTES },
    requestTimeout: 60_000,
    ajv: { customOptions: { removeAdditional: false, verbose: true } },
    schemaErrorFormatter: describeInvalid,
    frameworkErrors: refuse,
  });
  addGuards(app, { allowedHosts, maxUrlLength });
  app.addHook("onSend", async (_, { raw }) => dropIfStalled(raw, stallTimeoutMs));
  app.removeAllContentTypeParsers();
  app.setErrorHandler(refuse);
  app.setNotFoundHandler(async ({ method, url }, reply) => {
    if (method === "GET" || method === "HEAD") {
      const path = quoted(url.split("?")[0]!);
      throw new Refusal(404, `There is no route ${path}. ${API}/openapi.json lists them.`);
    }
    reply.header("allow", "GET, HEAD");
    throw new Refusal(405, `This server is read-only, and takes no ${method} here.`);
  });

  await addDocument(app, `${API}/openapi.json`, token !== undefined);
  await addPage(app);
  addHealthRoute(app, service);
  await app.register(async (scope) => {
    await requireToken(scope, token);
    await addRoutes(scope, service, () => allowedHosts.length === 0 && boundToLoopback(app));
  });
  await app.register(
    (scope) => availabilityRoutes(scope, service, { codes: defaultCodes, token }),
    {
      prefix: FDSN,
    },
  );
  return app;
}

function listenFailure(error: NodeJS.ErrnoException, host: string, port: number): Error {
  const reason =
    error.code === "EADDRINUSE"
      ? "another program is using it. Choose another with --port"
      : error.code === "EACCES"
        ? "that is not permitted. Choose a port above 1023 with --port"
        : `${error.message}. Check --host`;
  return new SpoolhouseError("unavailable", `Cannot listen on port ${port} of ${host}: ${reason}.`);
}

async function refusePublic(host: string, port: number): Promise<void> {
  const found = await lookup(host, { all: true }).catch((error) => {
    throw listenFailure(error, host, port);
  });
  if (found.every(({ address }) => isLoopback(address))) return;
  throw invalidInput(
    `Other machines can reach ${host}, and there is no token. Give one with --token-file, or add ` +
      "--public to let anyone read the index.",
  );
}

/** Serves the HTTP API, fdsnws-availability and the web page. See docs/server.md. */
export async function serve(index: Index, options: ServeOptions = {}): Promise<Server> {
  const { host = "127.0.0.1", port = 0, token, onError = () => {} } = options;
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw invalidInput("The port must be a whole number from 0 to 65535.");
  }
  // Node would take an empty host for every address.
  if (host.trim() === "") throw invalidInput("The host is empty. Give an address or a name.");
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    throw invalidInput("The token must be one word of printable ASCII, and cannot be empty.");
  }
  if (token === undefined && !options.public) await refusePublic(host, port);
  const limits = limitsFrom(options);
  const { samples } = options;
  const painter = samples ? await Painter.open(index, samples === true ? [] : samples) : undefined;
  const service = createService(index, limits, onError, painter);
  const app = await createApp(service, options);
  const unanswered = new Set<ServerResponse>();
  app.server.on("request", (_, response) => {
    unanswered.add(response);
    response.once("close", () => unanswered.delete(response));
  });
  await app.listen({ host, port }).catch(async (error) => {
    await app.close();
    throw listenFailure(error, host, port);
  });

  const closing = new AbortController();
  // Whatever fails here fails again for the first client that asks, and is reported then.
  const readingAhead = readTimelineAhead(service, closing.signal).catch(() => {});

  const close = async (): Promise<void> => {
    closing.abort();
    await readingAhead;
    const closed = app.close();
    const answered = Promise.allSettled([...unanswered].map((each) => once(each, "close")));
    await Promise.race([answered, setTimeout(GRACE_MS, undefined, { ref: false })]);
    app.server.closeAllConnections();
    const gates = [service.queries, service.downloads, service.pictures];
    await Promise.all([closed, ...gates.map((gate) => gate.idle())]);
    await painter?.close();
  };
  const bound = app.server.address() as AddressInfo;
  const name = isIPv6(bound.address) ? `[${bound.address}]` : bound.address;
  return { url: `http://${name}:${bound.port}`, close };
}
