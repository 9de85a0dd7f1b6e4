/** The status of each line, as rows and as metrics. The index is read once for each snapshot. */
import type { FastifyInstance } from "fastify";
import { status } from "../../api/questions/sessions.js";
import { statusMetrics, statusTable } from "../../api/status.js";
import type { LineStatus } from "../../api/types.js";
import { hangUpSignal } from "../abort.js";
import type { Service } from "../service.js";
import { aggregateRows } from "./aggregate-rows.js";
import type { Rows } from "./listing.js";
import { type Params, querySchema, SELECTING, schemasOf } from "./parameters.js";
import { pinQuestion, type Question } from "./question.js";

const ROW_BYTES = 1000;

async function linesFor(
  service: Service,
  params: Params,
  signal: AbortSignal,
): Promise<LineStatus[]> {
  const { max_age: _, brief: _brief, ...asked } = params;
  const { key, selection } = await pinQuestion(service, "lines", asked, signal);
  return service.remember(key, signal, async () => {
    const value = await selection.status({ by: params.by });
    return { value, bytes: ROW_BYTES * value.length };
  });
}

async function rowsFor({ service, params, snapshot, signal }: Question): Promise<Rows> {
  const lines = await linesFor(service, { ...params, as_of: String(snapshot.version) }, signal);
  return aggregateRows(async () =>
    statusTable(lines, { maxAge: params.max_age, brief: params.brief }),
  );
}

export const statusRows: Rows = {
  page: async (question, size, after) => (await rowsFor(question)).page(question, size, after),
  download: async (question, format, limit) =>
    (await rowsFor(question)).download(question, format, limit),
};

const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** At the path where Prometheus looks unless told otherwise. */
export function addMetricsRoute(app: FastifyInstance, service: Service): void {
  const schema = {
    tags: ["Monitoring"],
    operationId: "metrics",
    summary: "Each line's last sample and its age, for Prometheus",
    querystring: querySchema({ ...SELECTING, ...schemasOf(status.options) }),
    response: { 200: { description: "The metrics.", content: { "text/plain": { schema: {} } } } },
  };
  app.get<{ Querystring: Params }>("/metrics", { schema }, async ({ query }, reply) => {
    const lines = await linesFor(service, query, hangUpSignal(reply));
    const text = await statusMetrics(lines, { maxAge: query.max_age });
    return reply.type(METRICS_TYPE).send(text);
  });
}
