/** Times DASCore on the same jobs. */
import { here, run } from "./measure.js";
import { python } from "./python.js";

export const RELEASED = "DASCore 0.1.24";
export const UNRELEASED = "DASCore 0.2";

/** Milliseconds for each job. */
export type Times = Record<string, number>;

export async function timeReleased(...args: string[]): Promise<Times> {
  return JSON.parse(await python(["-W", "ignore", here("dascore_released.py"), ...args]));
}

/** Gives no times unless DASCORE_PYTHON names a Python that has the 0.2 line. */
export async function timeUnreleased(...args: string[]): Promise<Times> {
  const program = process.env.DASCORE_PYTHON;
  return program ? JSON.parse(await run(program, [here("dascore_unreleased.py"), ...args])) : {};
}
