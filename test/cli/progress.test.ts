import { expect, onTestFinished, test, vi } from "vitest";
import { withProgress } from "../../src/cli/progress.js";

test("a log gets a line every 10 s of a long pass, and none for quick passes", async () => {
  vi.useFakeTimers();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => {
    vi.useRealTimers();
    logged.mockRestore();
  });
  await withProgress(async (report, rest) => {
    for (let pass = 0; pass < 3; pass++) {
      report("quick");
      rest();
      vi.advanceTimersByTime(60_000);
    }
    for (let second = 0; second < 25; second++) {
      report(`at ${second} s`);
      vi.advanceTimersByTime(1000);
    }
  });
  expect(logged.mock.calls).toEqual([["at 10 s"], ["at 20 s"]]);
});
