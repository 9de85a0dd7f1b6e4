import type { FastifyInstance, FastifyReply } from "fastify";
import { info } from "../../api/questions/describe.js";
import { hangUpSignal } from "../abort.js";
import type { Service } from "../service.js";
import { answerListing } from "./listing.js";
import { LISTINGS } from "./listings.js";
import {
  PAGING,
  type Params,
  PINNING,
  querySchema,
  READING,
  type Schemas,
  SELECTING,
} from "./parameters.js";
import { answerPicture, PICTURE_ROUTES } from "./pictures.js";
import { pinQuestion, type Question, snapshotAsked } from "./question.js";
import {
  CALENDAR_FIELDS,
  cellsOf,
  GAP_STEP_FIELDS,
  listingResponses,
  objectResponses,
  TIMELINE_FIELDS,
} from "./responses.js";
import { addMetricsRoute } from "./status.js";
import {
  CALENDAR_PARAMS,
  GAP_STEP_PARAMS,
  gapAsked,
  TIMELINE_PARAMS,
  timelineFor,
  windowAsked,
} from "./timeline.js";
import type { Pin, Totals } from "./views.js";

export const API = "/api/v1";

interface Route {
  name: string;
  summary: string;
  takes: Schemas;
  required?: string[];
  response: object;
  security?: [];
}

function addRoute(
  app: FastifyInstance,
  { name, takes, required, ...documented }: Route,
  answer: (params: Params, reply: FastifyReply) => Promise<unknown>,
): void {
  const querystring = querySchema(takes, required);
  const schema = { tags: ["Catalogue"], operationId: name, querystring, ...documented };
  app.get<{ Querystring: Params }>(`${API}/${name}`, { schema }, (request, reply) =>
    answer(request.query, reply),
  );
}

export function addHealthRoute(app: FastifyInstance, service: Service): void {
  const summary = "Whether the index's log can be read, its latest version, and the queues";
  const fields = { status: "str", queries_waiting: "int", downloads_waiting: "int" } as const;
  const response = objectResponses(cellsOf(fields));
  addRoute(app, { name: "health", summary, takes: {}, response, security: [] }, async () => {
    const { version } = (await service.latest()).snapshot;
    const [queries, downloads] = [service.queries.load, service.downloads.load];
    const isBusy =
      downloads.isFull || (queries.isFull && queries.waiting >= service.limits.maxQueue);
    const queues = { queries_waiting: queries.waiting, downloads_waiting: downloads.waiting };
    return { status: isBusy ? "busy" : "ok", version, ...queues };
  });
}

const SMALL_BYTES = 2000;
const POINT_BYTES = 200;

const remembered = <T>(question: Question, work: (question: Question) => Promise<T>): Promise<T> =>
  question.service.remember(question.key, question.signal, async () => {
    return { value: await work(question), bytes: SMALL_BYTES };
  });

async function infoOf({ service, snapshotOptions }: Question): Promise<object> {
  return (await service.index.tables.info(snapshotOptions).toJson()).rows[0]!;
}

const totalsOf = ({ service, snapshotOptions }: Question): Promise<Totals> =>
  service.index
    .totals(snapshotOptions)
    .then((totals) => ({ ...totals, samples: service.painter !== undefined }));

const countOf = ({ selection }: Question): Promise<number> => selection.count();

const QUICK_TOTALS = {
  location: "str",
  archive: "str",
  version: "int",
  patches: "int",
  failed_sources: "int",
  parts: "int",
  samples: "bool",
} as const;

const TOTALS = [
  { name: "info", summary: "The index's totals", columns: info.result.columns, work: infoOf },
  {
    name: "totals",
    summary: "Those of the totals that are quick to find",
    columns: QUICK_TOTALS,
    work: totalsOf,
  },
] as const;

/** `isLocal` says whether only this machine can ask, in which case paths are no secret. */
export async function addRoutes(
  app: FastifyInstance,
  service: Service,
  isLocal: () => boolean,
): Promise<void> {
  for (const listing of LISTINGS) {
    const { name, summary, takes, required, columns } = listing;
    const response = listingResponses(cellsOf(columns));
    addRoute(
      app,
      { name, summary, takes: { ...takes, ...PAGING }, required, response },
      (params, reply) => answerListing(service, listing, params, reply),
    );
  }
  addMetricsRoute(app, service);
  const pin = (subject: string, params: Params, reply: FastifyReply): Promise<Question> =>
    pinQuestion(service, subject, params, hangUpSignal(reply));

  for (const { name, summary, columns, work } of TOTALS) {
    const response = objectResponses(cellsOf(columns));
    const route: Route = { name, summary, takes: READING, response };
    addRoute(app, route, async (params, reply) => ({
      ...(await remembered<object>(await pin(name, params, reply), work)),
      ...(!isLocal() && { location: null, archive: null }),
    }));
  }

  for (const route of PICTURE_ROUTES)
    addRoute(app, route, (params, reply) => answerPicture(service, route.name, params, reply));

  const pinning: Route = {
    name: "snapshot",
    summary: "The version that `as_of` names and its commit's id, with the oldest and the latest",
    takes: PINNING,
    response: objectResponses(
      cellsOf({ commit_id: "str", oldest_version: "int", latest_version: "int" }),
    ),
  };
  addRoute(app, pinning, async (params): Promise<Pin> => {
    const { version, id } = await snapshotAsked(service, params);
    const { oldest_version, version: latest_version } = await service.index.snapshot();
    return { version, commit_id: id, oldest_version, latest_version };
  });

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

  const cables: Route = {
    name: "geometry",
    summary: "The cables of the matching patches, as GeoJSON",
    takes: SELECTING,
    response: objectResponses({
      type: { const: "FeatureCollection" },
      features: { type: "array" },
    }),
  };
  addRoute(app, cables, async (params, reply) => {
    const { snapshot, key, signal, selection } = await pin("geometry", params, reply);
    const collection = await service.remember(key, signal, async () => {
      const value = await selection.geometryGeoJson();
      const points = value.features.reduce((sum, one) => sum + one.geometry.coordinates.length, 0);
      return { value, bytes: SMALL_BYTES + POINT_BYTES * points };
    });
    return { ...collection, version: snapshot.version };
  });

  const timeline: Route = {
    name: "timeline",
    summary: "Each line's sessions and gaps in a window, reduced for drawing",
    takes: TIMELINE_PARAMS,
    response: objectResponses(TIMELINE_FIELDS),
  };
  addRoute(app, timeline, async ({ start, end, bins, lane, ...params }, reply) => {
    const window = windowAsked({ start, end });
    const question = await pin("timeline", params, reply);
    const view = (await timelineFor(question)).view({ ...window, bins, lane });
    return { version: question.snapshot.version, ...view };
  });

  const stepping: Route = {
    name: "gap",
    summary: "One gap, or the next or the one before, among those of all the matching lines",
    takes: GAP_STEP_PARAMS,
    response: objectResponses(GAP_STEP_FIELDS),
  };
  addRoute(app, stepping, async ({ start, end, lane, gap, step, ...params }, reply) => {
    const asked = { ...windowAsked({ start, end }), from: gapAsked({ lane, gap }), step };
    const question = await pin("timeline", params, reply);
    return { version: question.snapshot.version, ...(await timelineFor(question)).gap(asked) };
  });

  const calendar: Route = {
    name: "calendar",
    summary: "The coverage of each day of a year, over all the matching lines",
    takes: CALENDAR_PARAMS,
    response: objectResponses(CALENDAR_FIELDS),
  };
  addRoute(app, calendar, async ({ year, ...params }, reply) => {
    const question = await pin("timeline", params, reply);
    const view = (await timelineFor(question)).calendar(year);
    return { version: question.snapshot.version, ...view };
  });
}
