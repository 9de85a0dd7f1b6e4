import type { Draft } from "./draft.js";
import { encodePart } from "./part.js";
import type { EncodedPart } from "./summary.js";
import type { Encodings } from "./types.js";

export default function encode(task: { draft: Draft; encodings?: Encodings }): EncodedPart {
  return encodePart(task.draft, task.encodings);
}
