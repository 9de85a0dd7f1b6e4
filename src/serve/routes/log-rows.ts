import { LOG_COLUMNS, listCommits } from "../../read/commits.js";
import { formatTable } from "../../tables/formats.js";
import { type Table, tableOf } from "../../tables/table.js";
import { tooManyRows } from "../refusals.js";
import { badCursor, offsetOf } from "./cursor.js";
import { pageOf, type Rows } from "./listing.js";
import type { Question } from "./question.js";

const commits = ({ service }: Question, asOf: number, limit: number): Table =>
  tableOf(LOG_COLUMNS, listCommits(service.catalog, { asOf, limit }));

/** Commits are numbered, so a page reads only its own. */
export const logRows: Rows = {
  page(question, size, after) {
    const { service, snapshot, signal } = question;
    const newest = offsetOf(after ?? snapshot.version);
    if (newest > snapshot.version) throw badCursor();
    const next = newest >= size ? newest - size : undefined;
    return service.queries.run(signal, () => pageOf(commits(question, newest, size), next));
  },
  async download(question, format, limit) {
    const { version } = question.snapshot;
    const { maxRows } = question.service.limits;
    if (Math.min(version + 1, limit) > maxRows) throw tooManyRows(maxRows);
    return formatTable(commits(question, version, limit), format);
  },
};
