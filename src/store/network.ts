/** The way to a server: through the proxy that the environment names, trusting a private CA. */
import { readFile } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import { ProxyAgent } from "proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { invalidInput, messageOf } from "../errors.js";

const MAX_SOCKETS = 50;

export interface Agents {
  http: http.Agent;
  https: https.Agent;
}

/** The caller destroys both. */
export async function openAgents(caFile: string | undefined): Promise<Agents> {
  const trust = caFile ? { ca: await readAuthorities(caFile) } : {};
  const direct = { ...trust, keepAlive: true, maxSockets: MAX_SOCKETS };
  const options = { ...trust, getProxyForUrl: (url: string) => proxyFor(url)?.href ?? "" };
  // On a reused connection to a proxy, a plain request would lose its host and the proxy's password.
  const plain = new ProxyAgent({ ...options, httpAgent: new http.Agent(direct) });
  return {
    http: Object.assign(plain, { keepAlive: true }),
    https: new ProxyAgent({ ...options, keepAlive: true, httpsAgent: new https.Agent(direct) }),
  };
}

function proxyFor(url: string): URL | undefined {
  const proxy = getProxyForUrl(url);
  if (!proxy) return undefined;
  // The value is not shown, since it may hold a password.
  if (!URL.canParse(proxy)) throw invalidInput("HTTPS_PROXY or HTTP_PROXY is not a URL.");
  return new URL(proxy);
}

async function readAuthorities(file: string): Promise<string> {
  const pem = await readFile(file, "utf8").catch((error) => {
    throw invalidInput(`Cannot read the CA bundle ${file} (${messageOf(error)}).`);
  });
  if (pem.includes("CERTIFICATE-----")) return pem;
  throw invalidInput(`The CA bundle ${file} holds no certificate in PEM form.`);
}

/** Why a request got no usable answer. `caVariable` and `address` are what the user can change. */
export function explainNetworkError(error: unknown, caVariable: string, address: string): string {
  const { name, code = "" } = error as NodeJS.ErrnoException;
  if (/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)) {
    return `the server's certificate is not trusted (${code}). Name its CA's file in ${caVariable}.`;
  }
  const reason = name === "AbortError" ? "timed out" : messageOf(error) || code;
  return `the request failed (${reason}). Check the network and ${address}.`;
}
