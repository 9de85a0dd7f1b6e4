/** The server in a process of its own, and a client that takes little of the machine. */
import { ok } from "node:assert";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { CLI } from "./measure.js";

export function mebibytes({ pid }: ChildProcess, field: "VmRSS" | "VmHWM"): number {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)![1]) / 1024;
}

export async function startServer(location: string, flags: readonly string[] = []) {
  const child = spawn(process.execPath, [CLI, "serve", location, "--port", "0", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const announced = await Promise.race([once(child.stdout, "data"), exited]);
  const url = /http:\S+/.exec(String(announced))?.[0];
  ok(url, "The server did not start.");
  return {
    url,
    memoryMiB: () => mebibytes(child, "VmRSS"),
    peakMiB: () => mebibytes(child, "VmHWM"),
    stop: () => Promise.all([child.kill(), exited]),
  };
}

/** Its body is not yet read. */
export const responseTo = async (url: string): Promise<IncomingMessage> =>
  (await once(get(url), "response"))[0];

/** `fetch` would take as much processor time as the server does. */
export async function bodyOf(url: string): Promise<string> {
  const response = await responseTo(url);
  const body = Buffer.concat(await response.toArray()).toString();
  ok(response.statusCode === 200, body);
  return body;
}
