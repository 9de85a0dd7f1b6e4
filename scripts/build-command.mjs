// Bundles the command, because Node takes longer to load a hundred small modules than to answer a
// small query. Each command still loads only its own chunks. The library is left as tsc wrote it.
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

// Chunks lie as deep as the source's folders, so that its paths to workers and the page still hold.
const CHUNKS = "cli-chunks";

/** `version.js` finds package.json from where it lies, and `SpoolhouseError` must be one class. */
const shareWithLibrary = {
  name: "share-with-library",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\.\/)+(version|errors)\.js$/ }, ({ path }) => ({
      path: `../${basename(path)}`,
      external: true,
    }));
  },
};

const shared = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [shareWithLibrary],
};

await rm(join(root, "dist", CHUNKS), { recursive: true, force: true });
await build({
  ...shared,
  entryPoints: { "cli/main": "src/cli/main.ts", "rpc/main": "src/rpc/main.ts" },
  chunkNames: `${CHUNKS}/[name]-[hash]`,
  splitting: true,
});

// Every scanning thread loads every format, so as one file each new format costs it next to nothing.
await build({
  ...shared,
  entryPoints: {
    "scan/scan-worker": "src/scan/scan-worker.ts",
    "samples/read-worker": "src/samples/read-worker.ts",
    "overview/bin-worker": "src/overview/bin-worker.ts",
  },
});
