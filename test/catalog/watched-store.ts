import { Catalog } from "../../src/catalog/catalog.js";
import { type Runtime, systemRuntime } from "../../src/catalog/runtime.js";
import { SpoolhouseError } from "../../src/errors.js";
import { openStore } from "../../src/store/open.js";
import type { Store } from "../../src/store/store.js";

/** Takes the place of a write. `write` does the real one. */
export type Interception = (write: () => Promise<boolean>) => Promise<boolean>;

export const timeout = () => new SpoolhouseError("unavailable", "It timed out.");

/** A catalog on the real store, whose requests are recorded, and whose commits can be intercepted. */
export async function watch(location: string, runtime: Partial<Runtime> = {}) {
  const real = await openStore(location);
  const requests: string[] = [];
  const interceptions: Interception[] = [];
  const store: Store = {
    location: real.location,
    getRange: real.getRange?.bind(real),
    close: () => real.close(),
    get(key, options) {
      requests.push(`GET ${key}`);
      return real.get(key, options);
    },
    has(key) {
      requests.push(`HEAD ${key}`);
      return real.has(key);
    },
    replace: (key, bytes) => real.replace(key, bytes),
    create(key, bytes, options) {
      requests.push(`PUT ${key}`);
      const write = () => real.create(key, bytes, options);
      return (key.startsWith("log/") && interceptions.shift()?.(write)) || write();
    },
    async *list(prefix, options) {
      requests.push(`LIST ${prefix}`);
      let listed = 0;
      for await (const object of real.list(prefix, options)) {
        if (++listed % 1000 === 0) requests.push(`LIST ${prefix}`);
        yield object;
      }
    },
    delete(keys, options) {
      requests.push(...keys.map((key) => `DELETE ${key}`));
      return real.delete(keys, options);
    },
  };
  const catalog = await Catalog.open(store, {
    create: true,
    runtime: { ...systemRuntime, sleep: async () => {}, ...runtime },
  });
  return {
    catalog,
    requests,
    interceptions,
    /** Runs `rival` just before this catalog's next commit reaches the store. */
    loseTo(rival: () => Promise<unknown>) {
      interceptions.push((write) => rival().then(write));
    },
  };
}

export async function keysOf(store: Store, prefix = ""): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of store.list(prefix)) keys.push(key);
  return keys;
}

/** Changes an object, as only damage can. */
export async function tamper(store: Store, key: string, edit: (bytes: Buffer) => Buffer | string) {
  const bytes = Buffer.from((await store.get(key))!);
  await store.delete([key]);
  await store.create(key, Buffer.from(edit(bytes)));
}
