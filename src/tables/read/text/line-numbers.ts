/** Each record's line, kept as runs of even spacing, so that a regular file costs no memory. */
export class LineNumbers {
  readonly #runs: { position: number; line: number; stride: number }[] = [];
  #count = 0;

  add(line: number): void {
    const position = this.#count++;
    const run = this.#runs.at(-1);
    if (run?.position === position - 1) run.stride = line - run.line;
    else if (!run || line !== run.line + (position - run.position) * run.stride) {
      this.#runs.push({ position, line, stride: 0 });
    }
  }

  at(position: number): number {
    const run = this.#runs.findLast((run) => run.position <= position)!;
    return run.line + (position - run.position) * run.stride;
  }
}
