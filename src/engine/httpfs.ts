/** Lets DuckDB read a remote store as Node does: the same credentials, proxy and authorities. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { messageOf, SpoolhouseError } from "../errors.js";
import type { Route, S3Access, Store } from "../store/store.js";
import { sqlName, sqlText } from "./sql.js";

const SETTINGS = [
  // Takes `*`, `?` and `[` in a key as they are. A secret's option of this name has no effect.
  "s3_url_compatibility_mode = true",
  // DuckDB takes this from HTTP_PROXY, whatever the scheme. Each store names its own proxy.
  "http_proxy = ''",
  // Pauses double from 0.1 s, to outlast 12 s of throttling.
  "http_retries = 8",
  "http_retry_backoff = 2",
];

export async function loadHttpfs(connection: DuckDBConnection): Promise<void> {
  const { SPOOLHOUSE_HTTPFS: file, SPOOLHOUSE_OFFLINE: offline } = process.env;
  try {
    if (!file && !offline) await connection.run("INSTALL httpfs");
    await connection.run(`LOAD ${file ? sqlText(file) : "httpfs"}`);
  } catch (error) {
    const [[version]] = (await connection.runAndReadAll("SELECT version()")).getRows() as [
      [string],
    ];
    throw new SpoolhouseError(
      "unavailable",
      "Reading an index on S3 or a web server needs DuckDB's httpfs extension, which could not be " +
        "loaded. Run once with internet access, so that DuckDB installs it, or set " +
        `SPOOLHOUSE_HTTPFS to an httpfs.duckdb_extension file for DuckDB ${version} (see ` +
        `docs/s3.md). DuckDB said: ${messageOf(error).split("\n")[0]}`,
    );
  }
  await connection.run(SETTINGS.map((setting) => `SET GLOBAL ${setting}`).join(";"));
}

/** Statements to run once for a database, and once for each connection. Never log the secret. */
export interface RemoteSetUp {
  secret: string;
  session: string[];
}

/** Undefined for a folder. */
export async function remoteSetUp(store: Store): Promise<RemoteSetUp | undefined> {
  const [s3, http] = await Promise.all([store.s3Access?.(), store.httpAccess?.()]);
  const route = s3 ?? http;
  if (!route) return undefined;
  const options = { ...proxyOptions(route), ...(s3 && s3Options(s3)) };
  const session = route.caFile ? [`SET SESSION ca_cert_file = ${sqlText(route.caFile)}`] : [];
  // DuckDB would find this out by itself, but only after all its retries, and for each part.
  if (http && !http.servesRanges) session.push("SET SESSION force_download = true");
  if (s3?.tries) session.push(`SET SESSION http_retries = ${s3.tries - 1}`);
  return { secret: secretSql(s3 ? "s3" : "http", store.location, options), session };
}

type SecretOptions = Record<string, string | boolean>;

function proxyOptions({ proxy }: Route): SecretOptions {
  // DuckDB takes only an http proxy here. Its curl finds any other kind in the environment.
  if (proxy?.protocol !== "http:") return {};
  return {
    HTTP_PROXY: `${proxy.hostname}:${proxy.port || 80}`,
    HTTP_PROXY_USERNAME: decodeURIComponent(proxy.username),
    HTTP_PROXY_PASSWORD: decodeURIComponent(proxy.password),
  };
}

function s3Options(access: S3Access): SecretOptions {
  const { endpoint, credentials } = access;
  return {
    REGION: access.region,
    // DuckDB would take from the environment any of these three that was left out.
    KEY_ID: credentials?.accessKeyId ?? "",
    SECRET: credentials?.secretAccessKey ?? "",
    SESSION_TOKEN: credentials?.sessionToken ?? "",
    ENDPOINT: endpoint.host + endpoint.pathname.replace(/\/+$/, ""),
    URL_STYLE: access.pathStyle ? "path" : "vhost",
    USE_SSL: endpoint.protocol === "https:",
    REQUESTER_PAYS: access.requesterPays,
  };
}

function secretSql(type: string, location: string, options: SecretOptions): string {
  const name = sqlName(Buffer.from(location).toString("hex"));
  const given = Object.entries({ SCOPE: `${location}/`, ...options }).map(
    ([option, value]) => `${option} ${typeof value === "string" ? sqlText(value) : value}`,
  );
  return `CREATE OR REPLACE SECRET ${name} (TYPE ${type}, ${given.join(", ")})`;
}

/**
 * DuckDB's message for a failed request blames the credentials, whatever the cause. This asks the
 * store about the same object, and gives its error, if it has one.
 */
export async function explainRequestFailure(
  stores: readonly Store[],
  message: string,
): Promise<unknown> {
  const key = /(?:parts|retractions)\/\d+-[\da-f]+\.parquet/.exec(message)?.[0];
  if (!key || !isRequestFailure(message)) return undefined;
  const answers = await Promise.allSettled(stores.map((store) => store.has(key)));
  if (answers.some((answer) => answer.status === "fulfilled" && answer.value)) return undefined;
  const places = stores.map((store) => `${store.location}/${key}`).join(" or ");
  return (
    answers.find((answer) => answer.status === "rejected")?.reason ??
    new SpoolhouseError(
      "damaged",
      `A part cannot be read: ${places} is missing. If the index is being copied, try again ` +
        "when that is done. Otherwise run `spoolhouse verify` to list the damage.",
    )
  );
}

export const isRequestFailure = (message: string) =>
  /^HTTP Error|\bHTTP (GET|HEAD)\b/.test(message);
