export type Report = (text: string) => void;

const LOG_INTERVAL_MS = 10_000;

/**
 * Shows `work`'s reports on standard error: a spinner on a terminal, else a line now and then.
 * Work that goes in passes calls `rest` after each, so that a quick pass logs nothing.
 */
export async function withProgress<T>(
  work: (report: Report, rest: () => void) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) {
    let quietSince: number | undefined = Date.now();
    function log(text: string): void {
      quietSince ??= Date.now();
      if (Date.now() - quietSince < LOG_INTERVAL_MS) return;
      quietSince = Date.now();
      console.error(text);
    }
    return work(log, () => {
      quietSince = undefined;
    });
  }
  const { default: ora } = await import("ora");
  const spinner = ora({ discardStdin: false });
  try {
    return await work(
      (text) => spinner.start(text),
      () => spinner.stop(),
    );
  } finally {
    spinner.stop();
  }
}
