// Fails if a folder of src/ imports from its own layer or a higher one. See docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

const LAYERS = [
  ["index.ts"],
  ["cli"],
  ["serve", "rpc"],
  ["api"],
  ["overview"],
  ["archive", "sql", "render", "products"],
  ["arrays"],
  ["plans"],
  ["sessions", "samples", "write"],
  ["corrections"],
  ["read", "compaction", "scan"],
  ["geometry"],
  ["tables"],
  ["catalog", "engine", "formats", "sources"],
  ["encode", "store", "hdf5"],
  ["model", "units", "host"],
  ["errors.ts", "version.ts", "wording.ts"],
];
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

/** These reach the index only through `api`, so that a program can do whatever they do. */
const FRONT_ENDS = ["cli", "serve", "rpc"];

// Matching every relative module name catches types, `import()` and workers' files alike.
const MODULE_NAME = /["`](\.\.?\/[^"`]+)\.js["`]/g;

function fault(from, to) {
  if (from === to) return undefined;
  if (layerOf(to) <= layerOf(from)) return `${to} is not below ${from}`;
  const skipsApi = layerOf(to) > layerOf("api") && layerOf(to) < layerOf("model");
  return FRONT_ENDS.includes(from) && skipsApi ? `${from} must go through api` : undefined;
}

function faultsIn(src, file) {
  const from = file.split(sep)[0];
  if (layerOf(from) < 0) return [`src/${file}: ${from} is in no layer`];
  return [...readFileSync(join(src, file), "utf8").matchAll(MODULE_NAME)].flatMap(([, name]) => {
    const path = relative(src, join(src, dirname(file), `${name}.ts`));
    const found = fault(from, path.replace(join("..", "dist", sep), "").split(sep)[0]);
    return found ? `src/${file} imports ${name}.js: ${found}` : [];
  });
}

const src = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const faults = readdirSync(src, { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => faultsIn(src, file));
for (const line of faults) console.error(line);
process.exitCode = faults.length > 0 ? 1 : 0;
