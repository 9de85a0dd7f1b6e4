export type Report = (text: string) => void;

const LOG_INTERVAL_MS = 10_000;

/** Shows `work`'s reports on standard error: a spinner on a terminal, else a line now and then. */
export async function withProgress<T>(work: (report: Report) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) {
    let logged = Date.now();
    return work((text) => {
      if (Date.now() - logged < LOG_INTERVAL_MS) return;
      logged = Date.now();
      console.error(text);
    });
  }
  const { default: ora } = await import("ora");
  const spinner = ora({ discardStdin: false });
  try {
    return await work((text) => spinner.start(text));
  } finally {
    spinner.stop();
  }
}
