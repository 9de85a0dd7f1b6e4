import { SpoolhouseError } from "../../errors.js";
import { counted } from "../../wording.js";

/** A result outgrew the limit that its caller set. The server answers this with a status of its own. */
export class RowLimitError extends SpoolhouseError {
  readonly maxRows: number;

  constructor(maxRows: number) {
    super("invalid-input", `The result has more than ${counted(maxRows, "row")}. Select less.`);
    this.maxRows = maxRows;
  }
}
