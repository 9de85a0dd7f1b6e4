import type { Index } from "../index.js";
import type { Selection } from "../selection.js";
import * as append from "./append.js";
import * as archive from "./archive.js";
import * as corrections from "./corrections.js";
import * as describe from "./describe.js";
import * as geometry from "./geometry.js";
import * as patches from "./patches.js";
import * as pictures from "./pictures.js";
import * as products from "./products.js";
import type { Question } from "./question.js";
import * as sessions from "./sessions.js";
import * as sets from "./sets.js";
import * as sql from "./sql.js";
import * as tags from "./tags.js";
import * as upkeep from "./upkeep.js";

/** A question must name a function that exists. */
type Answered<Declared> = Declared extends { on: infer On; result: unknown }
  ? On extends () => Promise<infer Module>
    ? { name: keyof Module }
    : On extends "index"
      ? { name: keyof Index | keyof Index["tables"] }
      : { name: keyof Selection | keyof Selection["tables"] }
  : unknown;

/** A subject's file exports its questions, and perhaps options that other subjects share. */
function questionsIn<Subject extends { [Name in keyof Subject]: Answered<Subject[Name]> }>(
  subject: Subject,
): Question[] {
  return Object.values<Question>(subject as never)
    .filter((exported) => "result" in exported)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export const QUESTIONS: readonly Question[] = [
  questionsIn(archive),
  questionsIn(append),
  questionsIn(corrections),
  questionsIn(geometry),
  questionsIn(patches),
  questionsIn(sql),
  questionsIn(sessions),
  questionsIn(pictures),
  questionsIn(describe),
  questionsIn(sets),
  questionsIn(products),
  questionsIn(tags),
  questionsIn(upkeep),
].flat();
