/** Answers a route that has rows: with a page of JSON, or with a download. */
import type { FastifyReply } from "fastify";
import type { JsonTable } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import { counted } from "../../wording.js";
import { hangUpSignal } from "../abort.js";
import { sendDownload } from "../download.js";
import type { Service } from "../service.js";
import { badCursor, readCursor, writeCursor } from "./cursor.js";
import { DOWNLOAD_TYPES, type DownloadFormat, type Params } from "./parameters.js";
import { isKeyOf, pinQuestion, type Question } from "./question.js";

export interface Page {
  /** Absent if the rows are patch records. */
  columns?: JsonTable["columns"];
  /** Objects, or the JSON of each. */
  rows: (object | string)[];
  /** Where the next page starts; null on the last. */
  next: unknown;
}

export interface Rows {
  page(question: Question, size: number, after: unknown): Promise<Page>;
  /** Refuses before the first byte if there are too many. */
  download(
    question: Question,
    format: DownloadFormat,
    limit: number,
  ): Promise<AsyncIterable<string | Uint8Array>>;
}

const USUAL_PAGE_ROWS = 100;

/** A workbook can be refused for any one cell, and after the first byte a client cannot be told why. */
async function* onceWhole<Chunk>(bytes: AsyncIterable<Chunk>): AsyncIterable<Chunk> {
  const chunks: Chunk[] = [];
  for await (const chunk of bytes) chunks.push(chunk);
  yield* chunks;
}

export async function answerListing(
  service: Service,
  { name, rows }: { name: string; rows: Rows },
  params: Params,
  reply: FastifyReply,
): Promise<unknown> {
  const { format = "json", limit } = params;
  const { maxPageRows } = service.limits;
  const signal = hangUpSignal(reply);
  if (format !== "json") {
    if (params.cursor !== undefined) throw invalidInput("A download is whole, and has no cursor.");
    const question = await pinQuestion(service, name, params, signal);
    const { version } = question.snapshot;
    const headers = {
      "content-type": DOWNLOAD_TYPES[format],
      "content-disposition": `attachment; filename="${name}-v${version}.${format}"`,
      "spoolhouse-version": version,
    };
    const bytes = await rows.download(question, format, limit ?? Number.POSITIVE_INFINITY);
    return sendDownload(service, reply, headers, format === "xlsx" ? onceWhole(bytes) : bytes);
  }

  const size = limit ?? Math.min(USUAL_PAGE_ROWS, maxPageRows);
  if (size > maxPageRows) {
    throw invalidInput(
      `limit is too high: a page has at most ${counted(maxPageRows, "row")}. ` +
        "Follow `next`, or download the rows with `format`.",
    );
  }
  const cursor = params.cursor === undefined ? undefined : readCursor(params.cursor);
  const as_of = cursor ? String(cursor.version) : params.as_of;
  const question = await pinQuestion(service, name, { ...params, as_of }, signal);
  if (cursor && !isKeyOf(question, cursor.key)) throw badCursor();
  const { snapshot } = question;
  const { key } = cursor ?? question;
  const { next: after, ...page } = await rows.page({ ...question, key }, size, cursor?.after);
  const next = after === null ? null : writeCursor({ version: snapshot.version, key, after });
  const texts = page.rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row)));
  const head = JSON.stringify({ version: snapshot.version, columns: page.columns }).slice(0, -1);
  reply.type("application/json; charset=utf-8");
  return Buffer.from(`${head},"rows":[${texts.join(",")}],"next":${JSON.stringify(next)}}`);
}
