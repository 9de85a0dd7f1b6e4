import { onTestFinished } from "vitest";
import { openIndex } from "../../src/index.js";
import { scratchLocation } from "../support/stores.js";

export const SECOND = 1_000_000_000n;
export const START = BigInt(Date.UTC(2024, 2, 1)) * 1_000_000n;

/** Ten seconds of one station, `number` patches after the start of March 2024. */
export const patch = (number: number, attrs: object = {}, rest: object = {}) => ({
  source_path: `${number % 2 ? "south" : "north"}/${number}.h5`,
  source_patch_id: "0",
  attrs: { station: "A", ...attrs },
  coords: {
    time: {
      kind: "time" as const,
      min: START + BigInt(number) * 10n * SECOND,
      max: START + (BigInt(number) * 10n + 9n) * SECOND,
      step: SECOND,
    },
    distance: { kind: "numeric" as const, min: 0, max: 100, step: 2, units: "m" },
  },
  ...rest,
});

export const patches = (count: number) => Array.from({ length: count }, (_, at) => patch(at));

export async function indexOf(records) {
  const index = await openIndex(scratchLocation(), { create: true });
  onTestFinished(() => index.close());
  await index.append(records);
  return index;
}

/** Each patch's first time, in seconds from the start. */
export const startsOf = async (selection) =>
  (await selection.toArray()).map(({ coords }) => Number((coords.time.min - START) / SECOND));
