/** Answers the Python package, until standard input ends. README.md has the protocol. */
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { preload } from "../api/preload.js";
import { messageOf } from "../errors.js";
import { fitAddressSpace } from "../host/address-space.js";
import { removeTemporaries } from "../host/temporary.js";
import { Call, currentCall, type Step } from "./call.js";
import { release } from "./library.js";

/** The variables that have changed since the last call. Null unsets one. */
type Changes = Record<string, string | null>;

type Request =
  | { id: number; steps: Step[]; cwd: string; env: Changes }
  | { id: number; taken: true }
  | { id: number; cancel: true }
  | { release: string };

const LAST_CHANCE_MS = 2000;
const IDLE_MS = 5;

// Whatever else prints, such as a user's scanner, must not get among the replies.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
// Python has gone, and the end of the input will say so.
process.stdout.on("error", () => {});

function send(chunks: Uint8Array[]): void {
  process.stdout.cork();
  for (const chunk of chunks) write(chunk);
  process.stdout.uncork();
}

function adopt(cwd: string, env: Changes): void {
  try {
    process.chdir(cwd);
  } catch {
    // The folder has just been deleted, or cannot be entered. Only relative paths need it.
    process.chdir("/");
  }
  for (const [name, value] of Object.entries(env)) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
}

process.on("warning", ({ name, message }) => {
  if (name === "SpoolhouseWarning") currentCall.getStore()?.warn(message);
});

const running = new Map<number, { call: Call; ended: Promise<unknown> }>();

async function answerAll(): Promise<void> {
  // Python starts this process early, and then imports pandas.
  const preloading = setTimeout(() => preload().catch(() => {}), IDLE_MS);
  for await (const line of createInterface({ input: process.stdin })) {
    clearTimeout(preloading);
    const request: Request = JSON.parse(line);
    if ("release" in request) release(request.release);
    else if ("taken" in request) running.get(request.id)?.call.taken();
    else if ("cancel" in request) running.get(request.id)?.call.cancel();
    else {
      const { id, steps, cwd, env } = request;
      adopt(cwd, env);
      const call = new Call(id, send);
      const ended = currentCall.run(call, () => call.run(steps)).then(() => running.delete(id));
      running.set(id, { call, ended });
    }
  }

  for (const { call } of running.values()) call.cancel();
  await Promise.race([
    Promise.all([...running.values()].map(({ ended }) => ended)),
    sleep(LAST_CHANCE_MS),
  ]);
  removeTemporaries();
  // `exit` would wait for a query that ignored its cancellation.
  if (running.size > 0) process.kill(process.pid, "SIGKILL");
  process.exit();
}

// With an `await` out here, the bundler would leave a small file for every dynamic import.
fitAddressSpace().then(answerAll, (error) => {
  console.error(messageOf(error));
  process.exit(1);
});
