import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import type { AccessOptions } from "../../api/options.js";
import { INDEX } from "../../api/questions/common.js";
import { parseMilliseconds, parseRepeated, parseWholeNumber } from "../../api/questions/options.js";
import { invalidInput, messageOf } from "../../errors.js";
import { DEFAULT_LIMITS } from "../../serve/limits.js";
import type { ServeOptions } from "../../serve/server.js";
import { withIndex } from "../action.js";
import { addAccessFlags, examples, parser } from "../declared-command.js";
import { stopSignal } from "../stopping.js";

interface Options extends ServeOptions, AccessOptions {
  tokenFile?: string;
  allowHost?: string[];
  queryTimeout?: number;
  downloadTimeout?: number;
  stallTimeout?: number;
  queueTimeout?: number;
  maxSampleMib: number;
  cacheMib: number;
  patchCacheMib: number;
}

const wholeNumber = parser(parseWholeNumber);
const repeated = parser(parseRepeated);
const wholeMilliseconds = parser((text) => Math.ceil(parseMilliseconds(text)));

/** The token is never an argument, because every user of the machine can read those. */
async function readToken(file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return process.env.SPOOLHOUSE_TOKEN;
  const text = await readFile(file, "utf8").catch((error) => {
    throw invalidInput(`Cannot read the file named by --token-file: ${error.code}.`);
  });
  return text.trim();
}

async function serveUntilStopped(location: string, options: Options): Promise<void> {
  const token = await readToken(options.tokenFile);
  const { serve } = await import("../../serve/server.js");
  await withIndex(location, options, async (index) => {
    const server = await serve(index, {
      ...options,
      token,
      allowedHosts: options.allowHost,
      queryTimeoutMs: options.queryTimeout,
      downloadTimeoutMs: options.downloadTimeout,
      stallTimeoutMs: options.stallTimeout,
      queueTimeoutMs: options.queueTimeout,
      patchCacheBytes: options.patchCacheMib * 2 ** 20,
      maxSampleBytes: options.maxSampleMib * 2 ** 20,
      cacheBytes: options.cacheMib * 2 ** 20,
      onError: (error) => console.error(`${new Date().toISOString()} ${messageOf(error)}`),
    });
    const stopped = once(stopSignal(), "abort");
    console.log(`Serving ${location} at ${server.url}`);
    await stopped;
    await server.close();
  });
}

export function addServeCommand(program: Command): void {
  const limits = DEFAULT_LIMITS;
  const command = program
    .command("serve")
    .description("Serve a web page, an HTTP API and FDSN availability, read-only")
    .argument("<index>", INDEX.help)
    .option("--port <n>", "0 takes any free port", wholeNumber, 8080)
    .option(
      "--host <address>",
      "0.0.0.0 serves other machines, given a token or --public",
      "127.0.0.1",
    )
    .option("--allow-host <name>", "also answer to this name; may be given again", repeated)
    .option("--token-file <file>", "require the bearer token in this file, or $SPOOLHOUSE_TOKEN")
    .option("--public", "serve other machines with no token")
    .option("--samples [roots...]", "draw samples, only from under these (default: the archive)")
    .option("--default-codes <codes>", "FDSN codes for patches with none (default: XX.DAS..HSF)")
    .optionsGroup("Limits:")
    .option("--max-page-rows <n>", "rows in a page", wholeNumber, limits.maxPageRows)
    .option("--max-rows <n>", "rows in a download or an aggregate", wholeNumber, limits.maxRows)
    .option("--max-url-length <n>", "characters in a URL", wholeNumber, limits.maxUrlLength)
    .option("--query-timeout <length>", "time for a query (default: 1m)", wholeMilliseconds)
    .option("--download-timeout <length>", "time for a download (default: 10m)", wholeMilliseconds)
    .option(
      "--stall-timeout <length>",
      "time that a client may read nothing (default: 20s)",
      wholeMilliseconds,
    )
    .option(
      "--queue-timeout <length>",
      "time that a request may wait (default: 30s)",
      wholeMilliseconds,
    )
    .option("--max-queries <n>", "queries that run at once", wholeNumber, limits.maxQueries)
    .option("--max-downloads <n>", "downloads that run at once", wholeNumber, limits.maxDownloads)
    .option("--max-pictures <n>", "pictures drawn at once", wholeNumber, limits.maxPictures)
    .option(
      "--max-sample-mib <n>",
      "what one picture may read",
      wholeNumber,
      limits.maxSampleBytes / 2 ** 20,
    )
    .option("--max-queue <n>", "requests that wait their turn", wholeNumber, limits.maxQueue)
    .option("--cache-mib <n>", "memory for aggregates", wholeNumber, limits.cacheBytes / 2 ** 20)
    .option(
      "--patch-cache-mib <n>",
      "memory for patches in demand",
      wholeNumber,
      limits.patchCacheBytes / 2 ** 20,
    )
    .addHelpText(
      "after",
      examples([
        "serve archive --samples",
        "serve s3://das/index --host 0.0.0.0 --token-file /run/secrets/token",
      ]),
    );
  const access = addAccessFlags(command);
  command.action((location, options) => serveUntilStopped(location, { ...options, ...access() }));
}
