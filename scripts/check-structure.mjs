// Fails on an import cycle, or on a folder with too many files side by side. Imports of types count.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

// The aim is 20. The slack lets a file be added before its folder is divided.
const MAX_FILES = 22;
const IMPORT = /(?:from |import\(?\s*)"(\.\.?\/[^"]+)\.js"/g;

const src = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const files = readdirSync(src, { recursive: true }).filter((file) => file.endsWith(".ts"));

const imports = new Map(
  files.map((file) => [
    file,
    [...readFileSync(join(src, file), "utf8").matchAll(IMPORT)].map(([, name]) =>
      relative(src, join(src, dirname(file), `${name}.ts`)),
    ),
  ]),
);

const faults = [];
const visited = new Set();

function visit(file, importers) {
  if (importers.includes(file)) {
    faults.push(`import cycle: ${[...importers.slice(importers.indexOf(file)), file].join(" > ")}`);
  }
  if (visited.has(file)) return;
  visited.add(file);
  for (const imported of new Set(imports.get(file))) visit(imported, [...importers, file]);
}

for (const file of files) visit(file, []);
for (const folder of new Set(files.map(dirname))) {
  const count = files.filter((file) => dirname(file) === folder).length;
  if (count > MAX_FILES) faults.push(`src/${folder} has ${count} files: give some a folder`);
}
for (const line of faults) console.error(line);
process.exitCode = faults.length > 0 ? 1 : 0;
