import { readFile } from "node:fs/promises";
import type { FastifyInstance } from "fastify";

/** scripts/build-web.mjs builds these. No other file is ever served. */
const FILES = [
  { path: "/", file: "index.html", type: "text/html" },
  { path: "/explorer.js", file: "explorer.js", type: "text/javascript" },
  { path: "/explorer.css", file: "explorer.css", type: "text/css" },
  { path: "/icon.svg", file: "icon.svg", type: "image/svg+xml" },
  { path: "/licences.txt", file: "licences.txt", type: "text/plain" },
];

export function addPage(app: FastifyInstance): void {
  for (const { path, file, type } of FILES) {
    const location = new URL(`../../dist/serve/web/${file}`, import.meta.url);
    app.get(path, { schema: { hide: true } }, async (_, reply) => {
      const content = await readFile(location);
      return reply.type(`${type}; charset=utf-8`).send(content);
    });
  }
}
