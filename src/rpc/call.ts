/** One call from Python: follows its steps, and sends the answer no faster than it is taken. */
import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter, once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { cancellable } from "../api/cancel.js";
import { QUESTIONS } from "../api/questions/all.js";
import { ask, askForTable } from "../api/questions/ask.js";
import { type Given, keyOf, type Listeners } from "../api/questions/question.js";
import { messageOf, SpoolhouseError } from "../errors.js";
import { library } from "./library.js";
import { type CallTags, frame, itemFrame, untagged } from "./wire.js";

const BY_KEY = new Map(QUESTIONS.map((question) => [keyOf(question), question]));

/** The call in whose work this code is running. */
export const currentCall = new AsyncLocalStorage<Call>();

export type Step = [name: string, ...values: unknown[]];

const ITEMS_AHEAD = 4;
const PROGRESS_INTERVAL_MS = 100;

/** A selection can be iterated too, but only a generator is an answer of several items. */
const isStream = (answer: unknown): answer is AsyncIterable<unknown> =>
  Object.prototype.toString.call(answer) === "[object AsyncGenerator]";

export class Call {
  readonly #id: number;
  readonly #send: (bytes: Uint8Array[]) => void;
  readonly #stop = new AbortController();
  readonly #reader = new EventEmitter();
  #untaken = 0;

  constructor(id: number, send: (bytes: Uint8Array[]) => void) {
    this.#id = id;
    this.#send = send;
  }

  #reply(message: object): void {
    this.#send(frame({ id: this.#id, ...message }));
  }

  #progress(): (...values: unknown[]) => void {
    let shown = 0;
    return (...values) => {
      if (Date.now() - shown < PROGRESS_INTERVAL_MS) return;
      shown = Date.now();
      this.#reply({ event: "progress", arguments: values });
    };
  }

  #callback(event: string): (...values: unknown[]) => void {
    return (...values) => {
      const shown = values.map((value) => (value instanceof Error ? value.message : value));
      this.#reply({ event, arguments: shown });
    };
  }

  warn(message: string): void {
    this.#callback("warning")(message);
  }

  readonly #tags: CallTags = {
    signal: () => this.#stop.signal,
    callback: (event) => this.#callback(event),
    steps: (steps) => this.#follow(steps),
  };

  #ask(key: string, target: object, given: Given): Promise<unknown> {
    const question = BY_KEY.get(key)!;
    const { signal } = this.#stop;
    const report = this.#progress();
    const listeners: Listeners = {
      signal,
      warn: (message) => this.warn(message),
      problem: this.#callback("problem"),
      pass: this.#callback("item"),
      progress(done, total) {
        // Work that takes no signal can only be stopped from its progress callback.
        if (!question.options?.signal) signal.throwIfAborted();
        report(done, total);
      },
    };
    return ("columns" in question.result ? askForTable : ask)(question, target, given, listeners);
  }

  async #follow(steps: Step[]): Promise<unknown> {
    let result: unknown = {
      ...library,
      sampleReading: () => import("./samples.js"),
      ask: this.#ask.bind(this),
    };
    for (const [name, ...values] of steps) {
      if (!(name in Object(result))) throw new Error(`The library has no ${name}.`);
      const property = (result as Record<string, unknown>)[name];
      const given = await untagged(values, this.#tags);
      result = typeof property === "function" ? await property.apply(result, given) : property;
    }
    return result;
  }

  async run(steps: Step[]): Promise<void> {
    const { signal } = this.#stop;
    this.#reply({ started: true });
    try {
      await cancellable(signal, async () => {
        const answer = await this.#follow(steps);
        for await (const item of isStream(answer) ? answer : [answer]) {
          signal.throwIfAborted();
          this.#send(await itemFrame(this.#id, item));
          if (++this.#untaken >= ITEMS_AHEAD) await once(this.#reader, "taken", { signal });
        }
      });
      // Node emits the process's warnings on a later turn, and they must arrive before the end.
      await nextTurn();
      this.#reply({ done: true });
    } catch (error) {
      const code = error instanceof SpoolhouseError ? error.code : null;
      this.#reply({ error: messageOf(error), code });
    }
  }

  taken(): void {
    this.#untaken--;
    this.#reader.emit("taken");
  }

  cancel(): void {
    this.#stop.abort();
  }
}
