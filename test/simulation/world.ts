/** A real folder store behind a scheduler, a clock and faults that all follow from one seed. */
import { createHash } from "node:crypto";
import type { Intervals } from "../../src/catalog/log/log.js";
import type { Runtime } from "../../src/catalog/runtime.js";
import { SpoolhouseError } from "../../src/errors.js";
import { NS_PER_MS } from "../../src/model/time.js";
import { type Store, type StoredObject, WriteRefused } from "../../src/store/store.js";
import { HOUR_NS, type Schedule } from "./schedule.js";

const FAULTS = [
  /** A timeout or a 409: nothing landed. */
  "before",
  /** It landed, and the answer was lost. */
  "after",
  /** It landed, and a retry inside the client met it with 412. */
  "own-412",
  /** It failed, and lands some time later. */
  "late",
  /** The store said no, as a full disk does. */
  "refused",
  /** The process sleeps for hours, while the others go on. */
  "stall",
] as const;

/** A late write may find that its fence has been taken down. */
function unlessFenced(error: unknown): void {
  if (!(error instanceof WriteRefused && error.code === "conflict")) throw error;
}

/** A process's view of the world. */
export interface Seat {
  store: Store;
  runtime: Runtime;
  intervals: Intervals;
  /** Starts an operation, with a working connection. `onCreate` hears of each write that lands. */
  begin(onCreate: (key: string, bytes: Uint8Array) => void): void;
  /** Whether a call of this operation has been made to fail. */
  faulted(): boolean;
}

/** One process runs at a time, and may give way to another at any store call whose order matters. */
export class World {
  nowNs = BigInt(Date.UTC(2024, 0)) * NS_PER_MS;
  /** While this is set, processes still interleave, but no call fails. */
  isCalm = false;
  /** Reads of parts in parallel each pass the turn on, so having it does not stop the others. This does. */
  pause: Promise<unknown> | undefined;
  readonly #store: Store;
  readonly #schedule: Schedule;
  readonly #draws = new Map<string, number>();
  readonly #mtimes = new Map<string, bigint>();
  readonly #waiting: { resume: () => void; notBefore: number }[] = [];
  readonly #lateWrites: (() => Promise<unknown>)[] = [];
  #step = 0;

  constructor(store: Store, schedule: Schedule) {
    this.#store = store;
    this.#schedule = schedule;
  }

  get location(): string {
    return this.#store.location;
  }

  async run(processes: (() => Promise<void>)[]): Promise<void> {
    const running = processes.map(async (process) => {
      await this.#waitForTurn(0);
      await process().finally(() => this.#passTurn());
    });
    await this.#passTurn();
    const results = await Promise.allSettled(running);
    for (const write of this.#lateWrites.splice(0)) await write().catch(unlessFenced);
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  forgetLateWrites(): void {
    this.#lateWrites.length = 0;
  }

  /** A seat with no `skewHours` is outside the schedule: it has no faults, and never gives way. */
  seat(name: string, skewHours?: number): Seat {
    const scheduled = skewHours !== undefined;
    let operation = 0;
    let onCreate: Parameters<Seat["begin"]>[0] = () => {};
    let faulted = false;
    let disconnected = false;

    // Reads run in parallel, so each draws by its own key rather than from one shared sequence.
    const draw = (topic: string, below: number) =>
      this.#draw(`${name} ${operation} ${topic}`).readUInt32BE() % below;
    const fail = (Failure = SpoolhouseError) => {
      faulted = true;
      return new Failure("unavailable", "An injected fault.");
    };
    const giveWay = async (steps: number) => {
      if (scheduled) await Promise.all([this.#waitForTurn(steps), this.#passTurn()]);
    };
    /** The fault, if any, that this call meets. A third of the writes that fail cut the process off. */
    const meet = async (isWrite: boolean) => {
      if (disconnected) throw fail();
      if (!scheduled) return undefined;
      const isFaulty = draw("odds", isWrite ? 100 : 500) < this.#schedule.faultPercent;
      const fault = isFaulty ? FAULTS[draw("fault", FAULTS.length)] : undefined;
      if (fault === "stall") this.nowNs += 2n * HOUR_NS;
      if (fault === "stall" || draw("switch", 2) === 0) await giveWay(fault === "stall" ? 60 : 0);
      while (this.pause) await this.pause;
      if (fault === "stall" || this.isCalm) return undefined;
      disconnected = isWrite && fault !== undefined && draw("crash", 3) === 0;
      return fault;
    };

    const beforeRead = async (key: string) => {
      while (scheduled && this.pause) await this.pause;
      // The log is read in parallel, so giving way here would make the order a matter of chance.
      const isFaulty = /^(log|history|packs)\//.test(key)
        ? disconnected ||
          (scheduled && !this.isCalm && draw(key, 2000) < this.#schedule.faultPercent)
        : await meet(false);
      if (isFaulty) throw fail();
    };

    const real = this.#store;
    const world = this;
    const store: Store = {
      location: real.location,
      async get(key, options) {
        await beforeRead(key);
        return real.get(key, options);
      },
      async has(key) {
        await beforeRead(key);
        return real.has(key);
      },
      async create(key, bytes, options) {
        const tell = onCreate;
        const land = async () => {
          if (!(await real.create(key, bytes, options))) return false;
          world.nowNs += NS_PER_MS;
          world.#mtimes.set(key, world.nowNs);
          tell(key, bytes);
          return true;
        };
        const fault = await meet(true);
        if (!fault) return land();
        if (fault === "after" || fault === "own-412") await land();
        if (fault === "own-412") return false;
        if (fault === "late") world.#lateWrites.push(land);
        throw fail(fault === "refused" ? WriteRefused : SpoolhouseError);
      },
      async *list(prefix, options) {
        if (await meet(false)) throw fail();
        const objects: StoredObject[] = [];
        for await (const object of real.list(prefix, options)) {
          objects.push({ ...object, mtimeNs: world.#mtimes.get(object.key) ?? 0n });
        }
        // What was listed may be out of date by the time that it is read.
        if (prefix === "log/" && objects.length > 1 && (await meet(false))) throw fail();
        yield* objects;
      },
      async delete(keys, options) {
        const fault = await meet(true);
        if (fault === "late") world.#lateWrites.push(() => real.delete(keys, options));
        else
          await real.delete(
            fault ? keys.slice(0, draw("deleted", keys.length + 1)) : keys,
            options,
          );
        if (fault) throw fail();
      },
      close() {},
    };
    return {
      store,
      intervals: this.#schedule.intervals,
      runtime: {
        now: () => this.nowNs + BigInt(skewHours ?? 0) * HOUR_NS,
        randomBytes: (count) => this.#draw(`${name} bytes`).subarray(0, count),
        warn() {},
        sleep: async (ms) => {
          this.nowNs += BigInt(Math.ceil(ms)) * NS_PER_MS;
        },
      },
      begin(listener) {
        operation++;
        onCreate = listener;
        faulted = disconnected = false;
      },
      faulted: () => faulted,
    };
  }

  /** The next 32 random bytes of the sequence that `topic` names. */
  #draw(topic: string): Buffer {
    const count = this.#draws.get(topic) ?? 0;
    this.#draws.set(topic, count + 1);
    return createHash("sha256").update(`${this.#schedule.seed} ${topic} ${count}`).digest();
  }

  #waitForTurn(steps: number): Promise<void> {
    return new Promise((resume) => this.#waiting.push({ resume, notBefore: this.#step + steps }));
  }

  async #passTurn(): Promise<void> {
    this.#step++;
    this.nowNs += NS_PER_MS;
    const dice = this.#draw("turn");
    if (dice[0]! < 48) await this.#lateWrites.shift()?.().catch(unlessFenced);
    const awake = this.#waiting.filter(({ notBefore }) => notBefore <= this.#step);
    const candidates = awake.length > 0 ? awake : this.#waiting;
    const next = candidates[dice[1]! % candidates.length];
    if (!next) return;
    this.#waiting.splice(this.#waiting.indexOf(next), 1);
    next.resume();
  }
}
