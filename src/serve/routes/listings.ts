/** The routes that give rows: one for each question that declares a route. */
import { QUESTIONS } from "../../api/questions/all.js";
import { askForTable } from "../../api/questions/ask.js";
import {
  type Columns,
  type Question,
  requiredOf,
  snakeCase,
} from "../../api/questions/question.js";
import { tableFromRows } from "../../api/result-table.js";
import { aggregateRows } from "./aggregate-rows.js";
import type { Rows } from "./listing.js";
import { logRows } from "./log-rows.js";
import { givenIn, PINNING, type Schemas, SELECTING, schemasOf } from "./parameters.js";
import { patchRows } from "./patch-rows.js";
import { statusRows } from "./status.js";

export interface Listing {
  name: string;
  summary: string;
  takes: Schemas;
  required: string[];
  /** Those that every answer has. */
  columns: Columns;
  rows: Rows;
}

const TAG_COLUMNS = { name: "str", version: "int" } as const;

const BRIEF = {
  type: "boolean",
  description: "Give only the attrs that name the lines or tell them apart.",
};

/** The server has a quicker way to these rows than to gather the question's table. */
const OVERRIDES: Record<string, Partial<Listing>> = {
  patches: { rows: patchRows },
  log: { rows: logRows },
  status: { rows: statusRows, takes: { brief: BRIEF } },
  tags: {
    columns: TAG_COLUMNS,
    rows: aggregateRows(async ({ snapshot }) => tableFromRows(TAG_COLUMNS, snapshot.tags)),
  },
};

function listingOf(question: Question): Listing {
  const { on, name, help, result } = question;
  const options = { ...question.arguments, ...question.options };
  const rows = aggregateRows(({ service, selection, params, snapshot }) =>
    askForTable(question, on === "selection" ? selection : service.index, {
      ...givenIn(params, options),
      asOf: snapshot.version,
    }),
  );
  const { takes, ...override } = OVERRIDES[name] ?? {};
  return {
    name: snakeCase(name),
    summary: help,
    takes: { ...(on === "selection" ? SELECTING : PINNING), ...schemasOf(options), ...takes },
    required: requiredOf(question).map(snakeCase),
    columns: "columns" in result ? result.columns : {},
    rows,
    ...override,
  };
}

export const LISTINGS = QUESTIONS.filter(({ route }) => route).map(listingOf);
