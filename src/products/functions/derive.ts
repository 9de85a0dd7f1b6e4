/** `derive` for a function in this process: it reads each window's samples, and saves what comes back. */
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { LabelledArray } from "../../arrays/labelled-array.js";
import { readPieces } from "../../arrays/read-pieces.js";
import { invalidInput, messageOf, SpoolhouseError } from "../../errors.js";
import { sourceAccess } from "../../read/paths.js";
import type { Query } from "../../read/query.js";
import { SampleReader } from "../../samples/reader.js";
import { openStore } from "../../store/open.js";
import { isS3Url, type Store } from "../../store/store.js";
import { Derivation, type DerivationOptions, keepUp, type LoopOptions } from "../derivation.js";
import { digestOf } from "../digests.js";
import type { DeriveReport } from "../pass.js";
import type { Observation, ResultFile, WindowTask } from "../results.js";
import { inWindow, type ResultArray } from "./result-array.js";

export type DeriveResult =
  ResultArray | Observation | readonly (ResultArray | Observation)[] | undefined;

export type DeriveFunction<Parameters = Record<string, unknown>> = (
  array: LabelledArray,
  parameters: Parameters,
  // biome-ignore lint/suspicious/noConfusingVoidType: a monitor's function returns nothing.
) => DeriveResult | void | Promise<DeriveResult | void>;

export interface DeriveOptions<Parameters = Record<string, unknown>>
  extends Omit<DerivationOptions, "parameters">,
    LoopOptions {
  /** Plain JSON values, which are the function's second argument. */
  parameters?: Parameters | undefined;
}

/** Saves the files of results, on a disk or S3. */
export class ResultSaver {
  readonly #buckets = new Map<string, Promise<Store>>();

  async save(location: string, bytes: Uint8Array): Promise<void> {
    const [, bucket = "", key = ""] = /^(s3:\/\/[^/]+)\/(.*)/s.exec(location) ?? [];
    if (isS3Url(location)) {
      if (!this.#buckets.has(bucket)) this.#buckets.set(bucket, openStore(bucket));
      // The name is random, so if it is taken, that was by an earlier try of this request.
      await (await this.#buckets.get(bucket)!).create(key, bytes);
      return;
    }
    try {
      await mkdir(dirname(location), { recursive: true });
      await writeFile(location, bytes, { flag: "wx" });
    } catch (cause) {
      throw new SpoolhouseError("unavailable", `Cannot save a result (${messageOf(cause)}).`, {
        cause,
      });
    }
  }

  async close(): Promise<void> {
    for (const store of this.#buckets.values()) (await store).close();
  }
}

export async function derive<Parameters extends object>(
  query: Query,
  name: string,
  make: DeriveFunction<Parameters>,
  options: DeriveOptions<Parameters>,
): Promise<DeriveReport> {
  if (typeof make !== "function")
    throw invalidInput("derive takes a name, a function and options.");
  const { parameters = {} as Parameters, fill, signal } = options ?? {};
  const facts = {
    name: make.name || "anonymous",
    codeHash: digestOf(String(make).replace(/\s+/g, "")),
  };
  const recipe = { ...options, parameters: parameters as Record<string, unknown> };
  const derivation = await Derivation.open(query, name, facts, recipe);
  const { store } = query.catalogs[0]!;
  const reader = new SampleReader(sourceAccess(store, { requesterPays: store.isRequesterPays }));
  const saver = new ResultSaver();

  async function makeWindow(task: WindowTask) {
    const files: ResultFile[] = [];
    const observations: Observation[] = [];
    for (const piece of task.pieces) {
      const [given] = await readPieces(reader, [piece], { fill, signal });
      const { window, ...array } = given!;
      for (const item of [(await make(array, parameters)) ?? []].flat()) {
        if (typeof item !== "object" || item === null) {
          throw invalidInput(
            "The function may return an array, an observation, a list of them, or nothing.",
          );
        }
        const result = "condition" in item ? void observations.push(item) : inWindow(item, task);
        if (!result) continue;
        const { netcdfBytes } = await import("./netcdf.js");
        await saver.save(`${task.stem}-${files.length}.nc`, await netcdfBytes(result));
        files.push({ extension: "nc" });
      }
    }
    return { files, observations };
  }

  try {
    return await keepUp(derivation, makeWindow, options);
  } finally {
    await Promise.all([reader.close(), saver.close()]);
  }
}
