/** One call from Python: follows its steps, and sends the answer no faster than it is taken. */
import { EventEmitter, once } from "node:events";
import { cancellable } from "../api/cancel.js";
import { messageOf, SpoolhouseError } from "../errors.js";
import { library } from "./library.js";
import { type CallTags, frame, partFrame, untagged } from "./wire.js";

export type Step = [name: string, ...values: unknown[]];

const PARTS_AHEAD = 4;
const PROGRESS_INTERVAL_MS = 100;

/** A selection can be iterated too, but only a generator is an answer in parts. */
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

  #progress(event: string): (...values: unknown[]) => void {
    let shown = 0;
    return (...values) => {
      if (Date.now() - shown < PROGRESS_INTERVAL_MS) return;
      shown = Date.now();
      this.#reply({ event, arguments: values });
    };
  }

  readonly #tags: CallTags = {
    signal: () => this.#stop.signal,
    callback:
      (event) =>
      (...values) => {
        const shown = values.map((value) => (value instanceof Error ? value.message : value));
        this.#reply({ event, arguments: shown });
      },
    progress: (event) => this.#progress(event),
    checkpoint: (event) => {
      const report = this.#progress(event);
      return (...values) => {
        this.#stop.signal.throwIfAborted();
        report(...values);
      };
    },
    steps: (steps) => this.#follow(steps),
  };

  async #follow(steps: Step[]): Promise<unknown> {
    let result: unknown = library;
    for (const [name, ...values] of steps) {
      if (!(name in Object(result))) throw new Error(`The library has no ${name}.`);
      const member = (result as Record<string, unknown>)[name];
      const given = await untagged(values, this.#tags);
      result = typeof member === "function" ? await member.apply(result, given) : member;
    }
    return result;
  }

  async run(steps: Step[]): Promise<void> {
    const { signal } = this.#stop;
    this.#reply({ started: true });
    try {
      await cancellable(signal, async () => {
        const answer = await this.#follow(steps);
        for await (const part of isStream(answer) ? answer : [answer]) {
          signal.throwIfAborted();
          this.#send(await partFrame(this.#id, part));
          if (++this.#untaken >= PARTS_AHEAD) await once(this.#reader, "taken", { signal });
        }
      });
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
