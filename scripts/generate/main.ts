// Writes every file that is made from the declarations in src/api/questions.
import { writeFileSync } from "node:fs";
import { generatedFiles } from "./files.js";

for (const [path, text] of Object.entries(generatedFiles())) {
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
}
