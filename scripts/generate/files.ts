import { pythonFiles } from "./python.js";
import { referenceFiles } from "./reference.js";

/** By path from the repository's root. Python comes first, as it finds the result types. */
export const generatedFiles = (): Record<string, string> => ({
  ...pythonFiles(),
  ...referenceFiles(),
});
