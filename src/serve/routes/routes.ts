import type { FastifyInstance, FastifyReply } from "fastify";
import { INFO_COLUMNS, indexInfo } from "../../read/info.js";
import { countPatches } from "../../read/select.js";
import { resolveQuery } from "../../sessions/pin-query.js";
import { tableOf } from "../../tables/table.js";
import { hangUpSignal } from "../abort.js";
import type { Service } from "../service.js";
import { calendarView } from "./calendar.js";
import { answerListing, pageOf } from "./listing.js";
import { LISTINGS } from "./listings.js";
import { OVERVIEW_COLUMNS, overviewOf } from "./overview.js";
import {
  PAGING,
  type ParamName,
  type Params,
  querySchema,
  SELECTING,
  SESSION_RULES,
} from "./parameters.js";
import { pinQuestion, type Question } from "./question.js";
import { lanesFor } from "./read-lanes.js";
import {
  CALENDAR_FIELDS,
  cellsOf,
  listingResponses,
  objectResponses,
  TIMELINE_FIELDS,
} from "./responses.js";
import { timelineView, windowAsked } from "./timeline.js";

export const API = "/api/v1";

interface Route {
  name: string;
  summary: string;
  takes: ParamName[];
  response: object;
  security?: [];
}

function addRoute(
  app: FastifyInstance,
  { name, takes, ...documented }: Route,
  answer: (params: Params, reply: FastifyReply) => Promise<unknown>,
): void {
  const querystring = querySchema(takes);
  const schema = { tags: ["Catalogue"], operationId: name, querystring, ...documented };
  app.get<{ Querystring: Params }>(`${API}/${name}`, { schema }, (request, reply) =>
    answer(request.query, reply),
  );
}

export function addHealthRoute(app: FastifyInstance, { catalog }: Service): void {
  const summary = "Whether the index's log can be read, and its latest version";
  const response = objectResponses(cellsOf({ status: "str" }));
  addRoute(app, { name: "health", summary, takes: [], response, security: [] }, async () => {
    return { status: "ok", version: (await catalog.snapshot()).version };
  });
}

const SMALL_BYTES = 2000;

const remembered = <T>(question: Question, work: (question: Question) => Promise<T>): Promise<T> =>
  question.service.remember(question.key, question.signal, async () => {
    return { value: await work(question), bytes: SMALL_BYTES };
  });

async function infoOf({ query }: Question): Promise<object> {
  const [filtered] = (await resolveQuery(query)).perIndex;
  const table = tableOf(INFO_COLUMNS, [await indexInfo(filtered!, query.includeInvalid)]);
  return (await pageOf(table)).rows[0]!;
}

const countOf = async ({ query }: Question): Promise<number> =>
  countPatches(await resolveQuery(query));

const TOTALS = [
  { name: "info", summary: "The index's totals", columns: INFO_COLUMNS, work: infoOf },
  {
    name: "overview",
    summary: "Those of the totals that are quick to find",
    columns: OVERVIEW_COLUMNS,
    work: overviewOf,
  },
];

/** `isLocal` says whether only this machine can ask, in which case paths are no secret. */
export function addRoutes(app: FastifyInstance, service: Service, isLocal: () => boolean): void {
  for (const listing of LISTINGS) {
    const { name, summary, takes, columns } = listing;
    const response = listingResponses(cellsOf(columns));
    addRoute(app, { name, summary, takes: [...takes, ...PAGING], response }, (params, reply) =>
      answerListing(service, listing, params, reply),
    );
  }
  const pin = (subject: string, params: Params, reply: FastifyReply): Promise<Question> =>
    pinQuestion(service, subject, params, hangUpSignal(reply));

  for (const { name, summary, columns, work } of TOTALS) {
    const response = objectResponses(cellsOf(columns));
    const route: Route = { name, summary, takes: ["as_of", "include_invalid"], response };
    addRoute(app, route, async (params, reply) => ({
      ...(await remembered(await pin(name, params, reply), work)),
      ...(!isLocal() && { location: null, archive: null }),
    }));
  }

  const counting: Route = {
    name: "count",
    summary: "How many patches match",
    takes: SELECTING,
    response: objectResponses({ count: { type: "integer" } }),
  };
  addRoute(app, counting, async (params, reply) => {
    const question = await pin("count", params, reply);
    return { version: question.snapshot.version, count: await remembered(question, countOf) };
  });

  const timeline: Route = {
    name: "timeline",
    summary: "Each stream's sessions and gaps in a window, reduced for drawing",
    takes: [...SELECTING, ...SESSION_RULES, "start", "end", "bins"],
    response: objectResponses(TIMELINE_FIELDS),
  };
  addRoute(app, timeline, async ({ start, end, bins, ...params }, reply) => {
    const window = windowAsked({ start, end });
    const question = await pin("lanes", params, reply);
    const view = timelineView(await lanesFor(question), window, bins);
    return { version: question.snapshot.version, ...view };
  });

  const calendar: Route = {
    name: "calendar",
    summary: "The coverage of each day of a year, over all the matching streams",
    takes: [...SELECTING, ...SESSION_RULES, "year"],
    response: objectResponses(CALENDAR_FIELDS),
  };
  addRoute(app, calendar, async ({ year, ...params }, reply) => {
    const question = await pin("lanes", params, reply);
    return { version: question.snapshot.version, ...calendarView(await lanesFor(question), year) };
  });
}
