/** A user's program, compiled against the installed package's own types. */
import assert from "node:assert/strict";
import { openIndex, type PatchRecord } from "spoolhouse";

const index = await openIndex("archive");

// Enough to need the worker thread, whose file must have been packed.
const records = Array.from({ length: 140_000 }, (_, n) => ({ source_path: `${n}`, attrs: { n } }));
await index.append(records);
const [found]: PatchRecord[] = await index.select({ n: [139_999, null] }).toArray();
assert.deepEqual(found?.attrs, { n: { kind: "int", value: 139_999n } });

assert.equal((await index.select("tag=shot").toArrow()).numRows, 12);
assert.equal((await index.select({ station: /^ARM/, source_format: "PRODML" }).gaps()).length, 1);

const server = await index.serve({ port: 0 });
assert.match(await (await fetch(server.url)).text(), /<title>Spoolhouse/);
await server.close();
await index.close();
