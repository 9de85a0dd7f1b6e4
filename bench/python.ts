/** Runs Python programs in the environment of `npm run test:python`, or in another. */
import { here, run } from "./measure.js";

const OWN_PYTHON = here("../.cache/python/bin/python");

let ready: Promise<unknown> | undefined;

export async function python(args: string[], env = {}, program = OWN_PYTHON): Promise<string> {
  ready ??= run("bash", [here("../python/tests/setup.sh")]);
  await ready;
  // Modules are kept compiled, as those that pip installs are.
  const own = { PYTHONPATH: here("../python/src"), PYTHONDONTWRITEBYTECODE: "" };
  return run(program, args, { ...own, ...env });
}
