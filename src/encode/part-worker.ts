import type { Encodings } from "../model/types.js";
import type { Draft } from "./draft.js";
import { encodePart } from "./part.js";
import type { EncodedPart } from "./summary.js";

export default function encode(task: { draft: Draft; encodings?: Encodings }): EncodedPart {
  return encodePart(task.draft, task.encodings);
}
