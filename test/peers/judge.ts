import { fileURLToPath } from "node:url";
import { run } from "./tools.js";

/** Has the libraries in judges.txt. run.sh makes it. */
const PYTHON = fileURLToPath(new URL("../../.cache/judges/bin/python", import.meta.url));

/**
 * Runs Python code that reads `given` and sets `answer`, both of which travel as JSON. Send
 * nanoseconds as text, since JSON's numbers would round them. Imports take seconds, so judge many
 * files in one call.
 */
export async function judge<Answer>(code: string, given: unknown = null): Promise<Answer> {
  const script = [
    "import json, sys",
    "given = json.load(sys.stdin)",
    code,
    // On a line of its own, since some libraries print as they read.
    'print("\\n" + json.dumps(answer))',
  ].join("\n");
  const printed = await run(PYTHON, ["-W", "ignore", "-c", script], {
    input: JSON.stringify(given),
  });
  return JSON.parse(printed.trimEnd().split("\n").at(-1)!);
}
