// Bundles the web page, with the libraries that it uses, into dist/serve/web.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = join(root, "dist/serve/web");

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["explorer.tsx", "explorer.css", "index.html", "icon.svg"].map(
    (file) => `web/${file}`,
  ),
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: "/*! The licences of the bundled libraries are in licences.txt. */" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome120", "firefox121", "safari17"],
  metafile: true,
});

async function licenceOf(folder) {
  const file = (await readdir(join(root, folder))).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file, so it cannot be bundled.`);
  const name = folder.split("node_modules/").at(-1);
  return `${name}\n${"=".repeat(name.length)}\n\n${await readFile(join(root, folder, file), "utf8")}`;
}

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
);
const licences = await Promise.all([...new Set(packages)].sort().map(licenceOf));
await writeFile(join(outdir, "licences.txt"), licences.join("\n"));
