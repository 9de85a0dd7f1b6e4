import { STATUS_CODES } from "node:http";
import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchema } from "fastify";
import type { Holding } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import { unionOf } from "../../model/interval.js";
import { hangUpSignal } from "../abort.js";
import { sendDownload } from "../download.js";
import { requireToken } from "../guards.js";
import { Refusal, refusalFor } from "../refusals.js";
import type { Service } from "../service.js";
import { formatRows, MEDIA_TYPES } from "./formats.js";
import { METHODS, type Method, parametersOf } from "./parameters.js";
import { type AvailabilityRequest, parseGet, parsePost } from "./request.js";
import { availabilityRows } from "./rows.js";
import { wadl } from "./wadl.js";

export const FDSN = "/fdsnws/availability/1";

/** The specification's major and minor version, then ours. */
const SERVICE_VERSION = "1.0.0";
const MAX_BODY_BYTES = 256 * 1024;
const PLAIN = "text/plain; charset=utf-8";

const SUMMARIES: Record<Method, string> = {
  query: "The contiguous spans of each channel",
  extent: "The earliest and latest sample of each channel",
};

const baseOf = ({ protocol, host }: FastifyRequest): string => `${protocol}://${host}${FDSN}/`;

/** In the layout that all FDSN services share. */
const errorText = ({ status, message }: Refusal, request: FastifyRequest): string =>
  [
    `Error ${status}: ${STATUS_CODES[status]}`,
    message,
    `Usage details are available from ${baseOf(request)}application.wadl`,
    `Request:\n${request.url.slice(0, 2000)}`,
    `Request Submitted:\n${new Date().toISOString()}`,
    `Service version:\n${SERVICE_VERSION}\n`,
  ].join("\n\n");

const bytesOf = ({ spans, stations }: Holding): number =>
  500 + 160 * spans.length + 40 * stations.length;

async function answer(
  service: Service,
  defaultCodes: string,
  request: AvailabilityRequest,
  reply: FastifyReply,
): Promise<unknown> {
  const { limits } = service;
  const { snapshot, patches } = await service.latest();
  const windows = unionOf(request.selections);
  const key = `${snapshot.id} availability ${windows.map(({ start, end }) => `${start}..${end}`)}`;
  const holdings = await service.remember(key, hangUpSignal(reply), async () => {
    const options = { windows, defaultCodes, maxRows: limits.maxRows };
    const value = await patches.availability(options);
    return { value, bytes: value.reduce((sum, holding) => sum + bytesOf(holding), 0) };
  });
  const rows = availabilityRows(holdings, request, limits.maxRows);
  if (rows.length === 0) {
    if (request.noData === 404) throw new Refusal(404, "No data match the request.");
    return reply.code(204).send();
  }
  const headers = { "content-type": `${MEDIA_TYPES[request.format]}; charset=utf-8` };
  const texts = formatRows(rows, request);
  // A short answer is sent as a page is, so that it never waits behind long downloads.
  if (rows.length <= limits.maxPageRows) return reply.headers(headers).send([...texts].join(""));
  return sendDownload(service, reply, headers, texts);
}

function documented(summary: string, more: FastifySchema = {}) {
  // The schema is for the OpenAPI document. The parser does the checking, as a POST needs it too.
  return { schema: { tags: ["FDSN"], summary, ...more }, validatorCompiler: () => () => true };
}

function addMethod(scope: FastifyInstance, service: Service, codes: string, method: Method): void {
  const properties = parametersOf(method).map(({ name, about, options }) => {
    const description = options ? `${about} Takes ${options.join(", ")}.` : about;
    return [name, { type: "string", description }];
  });
  const querystring = { type: "object", properties: Object.fromEntries(properties) };
  const pairsOf = ({ url }: FastifyRequest) => new URLSearchParams(url.replace(/^[^?]*/, ""));
  scope.get(`/${method}`, documented(SUMMARIES[method], { querystring }), (request, reply) =>
    answer(service, codes, parseGet(method, pairsOf(request)), reply),
  );
  const body = { type: "string", description: "Lines of name=value and NET STA LOC CHA START END" };
  const post = documented(SUMMARIES[method], { body, consumes: ["text/plain"] });
  scope.post<{ Body?: string }>(`/${method}`, post, (request, reply) => {
    if (pairsOf(request).size > 0) throw invalidInput("A POST takes its parameters in its body.");
    return answer(service, codes, parsePost(method, request.body ?? ""), reply);
  });
}

export async function availabilityRoutes(
  app: FastifyInstance,
  service: Service,
  { codes, token }: { codes: string; token: string | undefined },
): Promise<void> {
  app.setErrorHandler((error, request, reply) => {
    const refusal = refusalFor(error, service.report);
    reply.code(refusal.status).type(PLAIN).send(errorText(refusal, request));
  });
  // curl and wget label the body as a form, which it is not.
  app.addContentTypeParser("*", { parseAs: "string", bodyLimit: MAX_BODY_BYTES }, (_, body, done) =>
    done(null, body),
  );
  const open = { security: [] };
  app.get("/", { schema: { hide: true } }, (_, reply) =>
    reply.redirect(`${FDSN}/application.wadl`),
  );
  app.get("/version", documented("The version of the service", open), (_, reply) =>
    reply.type(PLAIN).send(SERVICE_VERSION),
  );
  app.get("/application.wadl", documented("The service in WADL", open), (request, reply) =>
    reply.type("application/xml; charset=utf-8").send(wadl(baseOf(request))),
  );
  await app.register(async (scope) => {
    await requireToken(scope, token);
    for (const method of METHODS) addMethod(scope, service, codes, method);
  });
}
