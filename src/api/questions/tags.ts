/** Tags: names for snapshots. */
import type { Tag } from "../../catalog/commit.js";
import { quoted } from "../../wording.js";
import { text, when } from "./options.js";
import { object, type Question, rows, value } from "./question.js";

const parent = {
  name: "tags",
  help: "Name snapshots, and keep them from vacuum",
  example: "tags create archive paper-2025",
};

export const createTag = {
  on: "index",
  name: "createTag",
  help: "Name the latest snapshot, and keep it from vacuum",
  arguments: { name: text("<name>", "the new tag") },
  options: { asOf: when("<when>", "name the snapshot at this version, time or tag instead") },
  result: object("Tag"),
  command: {
    parent,
    name: "create",
    heading: "Provenance",
    examples: ["tags create archive paper-2025 --as-of 412"],
    says: ({ name, version }: Tag) => `The tag ${quoted(name)} names version ${version}.`,
  },
} as const satisfies Question;

export const tags = {
  on: "index",
  name: "tags",
  help: "List the tags, each with the version and time of its snapshot",
  result: rows<Tag & { time: bigint }>("Tag", { name: "str", version: "int", time: "time" }),
  route: true,
  command: { parent, name: "list", heading: "Provenance", examples: ["tags list archive"] },
} as const satisfies Question;

export const deleteTag = {
  on: "index",
  name: "deleteTag",
  help: "Delete a tag, so that vacuum may remove its snapshot",
  arguments: { name: text("<name>", "the tag") },
  result: value("None"),
  command: {
    parent,
    name: "delete",
    heading: "Provenance",
    examples: ["tags delete archive draft"],
    says: (_: undefined, { name }: Tag) => `Deleted the tag ${quoted(name)}.`,
  },
} as const satisfies Question;
