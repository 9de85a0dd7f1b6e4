/**
 * Writes spec/vectors/log.json: `npx tsx test/catalog/make-log-vectors.ts`. It follows spec/log.md and
 * imports none of the source, and the expected answers are written out, so the vectors judge our readers.
 */
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const pad = (number, digits) => String(number).padStart(digits, "0");
const id = (version) => pad(version + 1, 32);
const commitKey = (version) => `log/000000000/${pad(version, 12)}.json`;
const checkpointKey = (version) => `checkpoints/${999_999_999_999 - version}.json.gz`;
const file = (n, folder = "parts") => `${folder}/${pad(n * 100, 19)}-${pad(n, 32)}.parquet`;
const base64 = (bytes) => ({ base64: bytes.toString("base64") });

const entry = (...name) => ({
  ...{ file: file(...name), bytes: 1, sha256: sha256(""), rows: 1, schema: 0 },
  ...{ counts: [1], min: ["a"], max: ["a"], paths: [["a", "a"]] },
});

const header = (format_version, version) => ({
  ...{ what_is_this: "spoolhouse-index", format_version, version },
  ...(format_version > 1 && { index_id: id(0), reader_features: [], writer_features: [] }),
  ...{ id: id(version), time_ns: String(1000 * (version + 1)), writer: "vectors" },
  schemas: [{ columns: [{ name: "source_path", type: "sh.str.0" }] }],
});

const CHANGES = [
  {},
  { add_parts: [entry(1), entry(2)], archive_root: "/data" },
  { add_retractions: [entry(3, "retractions")], add_tags: [{ name: "paper", version: 1 }] },
  { add_parts: [entry(4)], remove_parts: [file(1)], remove_retractions: [file(3, "retractions")] },
  { oldest_version: 3, cutoff_ns: "400", add_tags: [{ name: "draft", version: 3 }] },
  {
    add_parts: [entry(5)],
    add_retractions: [entry(6, "retractions")],
    remove_tags: ["draft"],
    create_sets: [
      {
        name: "raw",
        analyser: null,
        analyser_version: null,
        parameters: null,
        inputs: [],
        sources: [],
      },
    ],
    invalidate_sets: ["raw"],
  },
];

function commit(version, fields = {}, format = 2) {
  const body = JSON.stringify({
    ...header(format, version),
    ...{ parent_id: version > 0 ? id(version - 1) : null, operation: "append", key: null },
    ...{ counts: { patches: 0, replaced: 0, removed: 0 }, archive_root: null },
    ...{ add_parts: [], add_retractions: [], remove_parts: [], remove_retractions: [] },
    ...{ create_sets: [], invalidate_sets: [], reason: null, add_tags: [], remove_tags: [] },
    ...{ oldest_version: null, cutoff_ns: null },
    ...CHANGES[version],
    ...fields,
  }).slice(0, -1);
  return `${body},"sha256":"${sha256(body)}"}\n`;
}

const STATES = {
  3: { tags: [{ name: "paper", version: 1 }], oldest_version: 0, cutoff_ns: "0" },
  4: {
    tags: [
      { name: "paper", version: 1 },
      { name: "draft", version: 3 },
    ],
    oldest_version: 3,
    cutoff_ns: "400",
  },
};

const unsealed = (version, fields = {}, format = 2) =>
  gzipSync(
    JSON.stringify({
      ...header(format, version),
      ...{ archive_root: "/data", parts: [entry(2), entry(4)], retractions: [] },
      ...{ invalid_sets: [], ledger_versions: [], ...STATES[version], ...fields },
    }),
  );

function sealed(...args) {
  const rest = unsealed(...args).subarray(10);
  const name = Buffer.from(`sha256-${sha256(rest)}\0`);
  return Buffer.concat([Buffer.from("1f8b08080000000000ff", "hex"), name, rest]);
}

const flipped = (bytes, at) => Buffer.from(bytes.map((byte, i) => (i === at ? byte ^ 1 : byte)));
const logIn = (format) =>
  Object.fromEntries(CHANGES.map((_, v) => [commitKey(v), commit(v, {}, format)]));
const at = (version, ...args) => ({ [commitKey(version)]: commit(version, ...args) });
const checkpointAt = (version, bytes) => ({ [checkpointKey(version)]: base64(bytes) });
const lost = (version) => ({ [commitKey(version)]: null });

const LATEST = {
  ...{ version: 5, format_version: 2, time_ns: "6000", archive_root: "/data" },
  ...{
    parts: [file(2), file(4), file(5)],
    retractions: [file(6, "retractions")],
    invalid_sets: ["raw"],
  },
};
const AT_1 = {
  ...LATEST,
  version: 1,
  time_ns: "2000",
  parts: [file(1), file(2)],
  retractions: [],
  invalid_sets: [],
};
const AT_4 = { ...AT_1, version: 4, time_ns: "5000", parts: [file(2), file(4)] };

const reads = (name, objects, snapshot = LATEST, more = {}) => ({
  name,
  log: "format 2",
  objects,
  ...more,
  snapshot,
});
const fails = (name, objects, error, names, more = {}) => ({
  name,
  log: "format 2",
  objects,
  ...more,
  error,
  names,
});
const damaged = (name, objects, version) => fails(name, objects, "damaged", commitKey(version));
const FORMAT_1 = { log: "format 1" };
const IN_FORMAT_1 = { ...LATEST, format_version: 1 };

const cases = [
  reads("commits alone", {}),
  reads("format 1", {}, IN_FORMAT_1, FORMAT_1),
  reads(
    "an upgrade after a checkpoint",
    { ...at(5), ...checkpointAt(4, unsealed(4, {}, 1)) },
    LATEST,
    FORMAT_1,
  ),
  reads("a tagged version", checkpointAt(4, sealed(4)), AT_1, { as_of: "paper" }),
  reads("a version at a checkpoint", checkpointAt(4, sealed(4)), AT_4, { as_of: "4" }),
  reads("unknown fields and files", {
    ...at(5, { colour: "red" }),
    "log/000000000/notes.json": "{}",
  }),
  reads(
    "an unknown writer feature",
    at(5, { writer_features: ["holograms"], feature_changes: { holograms: 1 } }),
  ),
  reads("a commit lost before a checkpoint", { ...lost(2), ...checkpointAt(4, sealed(4)) }),
  reads("a damaged commit at a checkpoint", { [commitKey(4)]: "{", ...checkpointAt(4, sealed(4)) }),
  reads("a checkpoint that is cut short", checkpointAt(4, sealed(4).subarray(0, -40))),
  reads("an empty checkpoint", checkpointAt(4, Buffer.alloc(0))),
  reads("a checkpoint that is not gzip", checkpointAt(4, Buffer.from("rubbish ".repeat(20)))),
  reads("a checkpoint with a flipped bit, and an older one", {
    ...{ ...lost(2), ...checkpointAt(3, sealed(3)) },
    ...checkpointAt(4, flipped(sealed(4), 200)),
  }),
  reads(
    "an unsealed checkpoint that is cut short",
    checkpointAt(4, unsealed(4, {}, 1).subarray(0, -40)),
    IN_FORMAT_1,
    FORMAT_1,
  ),
  fails("a vacuumed version", {}, "invalid-input", "Vacuum has removed version 2", { as_of: "2" }),
  fails("a deleted tag", {}, "invalid-input", "draft", { as_of: "draft" }),
  fails("a future version", {}, "invalid-input", "no version 6", { as_of: "6" }),
  fails("a newer format", at(5, {}, 3), "unsupported", "index format 3"),
  fails(
    "an unknown reader feature",
    at(5, { reader_features: ["holograms"] }),
    "unsupported",
    '"holograms"',
  ),
  fails(
    "the same in a checkpoint",
    checkpointAt(4, sealed(4, { reader_features: ["holograms"] })),
    "unsupported",
    '"holograms"',
  ),
  damaged("a hole", lost(2), 2),
  damaged("a commit that is cut short", { [commitKey(5)]: commit(5).slice(0, 200) }, 5),
  damaged("a changed commit", { [commitKey(1)]: commit(1).replace('"rows":1', '"rows":2') }, 1),
  damaged("a commit in another's slot", { [commitKey(5)]: commit(4) }, 5),
  damaged("the wrong parent", at(5, { parent_id: id(9) }), 5),
  damaged("no parent", at(5, { parent_id: null }), 5),
  damaged("a time that does not increase", at(5, { time_ns: "5000" }), 5),
  damaged("another index's id", at(5, { index_id: id(9) }), 5),
  damaged("no index id", at(5, { index_id: undefined }), 5),
  damaged("a return to format 1", at(5, {}, 1), 5),
  damaged("a dropped feature", at(4, { writer_features: ["holograms"] }), 5),
  damaged("no list of parts", at(5, { add_parts: undefined }), 5),
  damaged(
    "a part outside the index",
    at(5, { add_parts: [{ ...entry(5), file: "../x.parquet" }] }),
    5,
  ),
  damaged("a part with no schema", at(5, { add_parts: [{ ...entry(5), schema: 1 }] }), 5),
  damaged("a part removed twice", at(5, { remove_parts: [file(1)] }), 5),
  damaged(
    "a removal of what was never added",
    at(5, { remove_retractions: [file(9, "retractions")] }),
    5,
  ),
  damaged("a part from before the cut-off", at(5, { add_parts: [entry(3)] }), 5),
  damaged(
    "the same after a checkpoint",
    { ...at(5, { add_parts: [entry(3)] }), ...checkpointAt(4, sealed(4)) },
    5,
  ),
  damaged(
    "a log that ends before its checkpoint",
    { ...lost(4), ...lost(5), ...checkpointAt(4, sealed(4)) },
    4,
  ),
];

const vectors = { logs: { "format 1": logIn(1), "format 2": logIn(2) }, cases };
writeFileSync(
  new URL("../../spec/vectors/log.json", import.meta.url),
  `${JSON.stringify(vectors, null, 2)}\n`,
);
