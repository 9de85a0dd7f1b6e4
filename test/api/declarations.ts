/** The public types of a built package, as one file. */
import { join } from "node:path";
import { rolldown } from "rolldown";
import { dts } from "rolldown-plugin-dts";

/** Without comments and in order of name, so that only a change to a type changes the text. */
export async function publicDeclarations(dist: string): Promise<string> {
  const bundle = await rolldown({
    input: join(dist, "index.d.ts"),
    external: /^[^./]/,
    logLevel: "silent",
    plugins: [dts({ dtsInput: true, tsconfig: false })],
  });
  const { code } = (await bundle.generate()).output[0];
  const statements = code
    .replace(/\s*\/\*\*[\s\S]*?\*\/|^\s*(\/\/|#private).*\n/gm, (text) =>
      text.endsWith("\n") ? "" : " ",
    )
    .replace(/[ \t]+$/gm, "")
    .replace(
      /^export \{ (.*) \};$/m,
      (_, names) => `export {\n  ${names.replaceAll("type ", "").replaceAll(", ", ",\n  ")},\n};`,
    )
    .trim()
    .split(/\n+(?=\w)/);
  const nameOf = (statement: string) => /^(?:declare )?\w+ (\S+)/.exec(statement)![1]!;
  return `${statements.sort((a, b) => nameOf(a).localeCompare(nameOf(b), "en")).join("\n")}\n`;
}
