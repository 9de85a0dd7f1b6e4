/** Small questions from a new process, where starting is most of the time. */
import { strictEqual } from "node:assert";
import { formatTime } from "spoolhouse";
import type { Suite } from "../bench.js";
import { cli, DUCKDB_START, medians, run } from "../measure.js";
import type { Result } from "../report.js";
import { ARMS, middleShot, windowAt } from "../workload.js";

export const starting: Suite = async function* (bench) {
  const { location } = await bench.index();
  const window = windowAt(middleShot(bench.total));
  const selector = `time=${formatTime(window.from)}..${formatTime(window.to)}`;
  const rows = async (command: string, ...args: string[]): Promise<number> =>
    JSON.parse(await cli([command, location, ...args, "--format", "json"])).length;
  const times = await medians(21, {
    floor: () => run(process.execPath, ["-e", DUCKDB_START]),
    count: async () =>
      strictEqual(
        Number(await cli(["select", location, selector, "--count"])),
        window.answer.length,
      ),
    window: async () => strictEqual(await rows("select", selector), window.answer.length),
    status: async () => strictEqual(await rows("status"), ARMS),
    gaps: async () => strictEqual(await rows("gaps"), 0),
    sessions: async () => strictEqual(await rows("sessions"), ARMS),
  });
  const beside = (name: string, value: number, atMost?: number): Result => ({
    name: `${name}, whole process`,
    value,
    unit: "ms",
    baseline: { name: "starting Node and DuckDB", value: times.floor },
    ...(atMost && { target: { atMost } }),
  });
  yield beside("`select --count` of a ten-minute window", times.count, 1.6);
  yield beside("Its records", times.window);
  yield beside("`status`", times.status, 1);
  yield beside("`gaps`", times.gaps, 1);
  yield beside("`sessions`", times.sessions, 1);
};
