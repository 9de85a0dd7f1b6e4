import { fileURLToPath } from "node:url";
import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";

/** scripts/build-web.mjs fills it. */
const PAGE_FOLDER = fileURLToPath(new URL("../../dist/serve/web", import.meta.url));

export async function addPage(app: FastifyInstance): Promise<void> {
  await app.register(fastifyStatic, {
    root: PAGE_FOLDER,
    // Each file gets a route at start-up, so that no request's path reaches the disk.
    wildcard: false,
    // The page is small, and the guards tell clients to store nothing.
    cacheControl: false,
    etag: false,
    lastModified: false,
    acceptRanges: false,
  });
}
