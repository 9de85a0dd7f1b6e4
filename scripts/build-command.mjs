// Bundles the command, because Node takes longer to load a hundred small modules than to answer a
// small query. The library is left as tsc wrote it.
import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));

// Chunks lie as deep as the source's folders, so that its paths to workers and the page still hold.
const CHUNKS = "cli-chunks";

/** With all that they import they make one chunk, which is all that a small question loads. */
const QUICK_QUESTIONS = [
  "api/index",
  "api/questions/all",
  "api/questions/ask",
  "api/status",
  "api/tables/stream-table",
  "host/address-space",
  "sessions/gaps",
  "sessions/sessions",
  "sessions/status",
  "tables/write/json",
].map((name) => join(root, "src", `${name}.ts`));

/** Small packages that those load. All others stay where npm put them. */
const BUNDLED =
  /^(commander|fastest-levenshtein|geographiclib-geodesic|hyparquet|lru-cache|p-map|valibot)$/;

/** The source loads these with `require`. Each has about a hundred files, of which we make one. */
const JOINED = { "@duckdb/node-api": "duckdb-api", "apache-arrow": "apache-arrow" };

const ours = {
  name: "ours",
  resolveId(path, importer) {
    if (importer?.includes("node_modules") || isAbsolute(path) || BUNDLED.test(path)) return null;
    // `version.js` finds package.json from where it lies, and `SpoolhouseError` must be one class.
    if (/^(\.\.\/)+(version|errors)\.js$/.test(path)) {
      return { id: `../${basename(path)}`, external: "absolute" };
    }
    return importer && !path.startsWith(".") ? false : null;
  },
  transform: {
    filter: { code: "createRequire(" },
    handler: (code) =>
      code.replace(/(?<=createRequire\(import\.meta\.url\)\()"([^"]+)"/g, (all, name) =>
        JOINED[name] ? `"../${CHUNKS}/${JOINED[name]}.cjs"` : all,
      ),
  },
};

const bundle = (input, codeSplitting) =>
  build({
    cwd: root,
    input,
    platform: "node",
    preserveEntrySignatures: codeSplitting ? false : "strict",
    transform: { target: "node20" },
    makeAbsoluteExternalsRelative: false,
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    plugins: [ours],
    output: {
      dir: "dist",
      chunkFileNames: `${CHUNKS}/[name]-[hash].js`,
      comments: { legal: true, annotation: false, jsdoc: false },
      codeSplitting,
    },
  });

await rm(join(root, "dist", CHUNKS), { recursive: true, force: true });
await bundle(
  { "cli/main": "src/cli/main.ts", "rpc/main": "src/rpc/main.ts" },
  { groups: [{ name: "start", test: (id) => QUICK_QUESTIONS.includes(id) }] },
);

for (const [name, file] of Object.entries(JOINED)) {
  await build({
    input: createRequire(import.meta.url).resolve(name),
    platform: "node",
    external: ["@duckdb/node-bindings"],
    output: {
      file: join(root, "dist", CHUNKS, `${file}.cjs`),
      format: "cjs",
      comments: { legal: true, jsdoc: false },
    },
  });
}

// Every scanning thread loads every format, so as one file each new format costs it next to nothing.
const WORKERS = {
  "encode/part-worker": "src/encode/part-worker.ts",
  "scan/scan-worker": "src/scan/scan-worker.ts",
  "samples/read-worker": "src/samples/read-worker.ts",
  "overview/bin-worker": "src/overview/bin-worker.ts",
};
for (const [name, source] of Object.entries(WORKERS)) await bundle({ [name]: source }, false);
