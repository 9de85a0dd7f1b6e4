/** The signatures and docstrings of the Python calls that are written by hand. */
import { readFileSync } from "node:fs";

export interface Documented {
  name: string;
  /** The signature and the docstring, as the source has them. */
  text: string;
}

const source = (file: string): string =>
  readFileSync(new URL(`../../python/src/spoolhouse/${file}`, import.meta.url), "utf8");

/** The public methods of a file's class, or else its public functions. */
export function documented(file: string, kind: "methods" | "functions"): Documented[] {
  const indent = kind === "methods" ? "    " : "";
  const definition = new RegExp(
    `^${indent}def ([a-z]\\w*)\\((?:(?!\\bdef )[^])*?:\\n +"""[^]*?"""`,
    "gm",
  );
  return [...source(file).matchAll(definition)].map(([text, name]) => ({
    name: name!,
    text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));
}

/** A top-level class, such as a typed dict of options, with the docstring of each field. */
export function documentedClass(file: string, name: string): Documented {
  const found = source(file).match(new RegExp(`^class ${name}\\b.*\\n(?:(?: .*)?\\n)*`, "m"));
  if (!found) throw new Error(`${file} has no class ${name}.`);
  return { name, text: found[0].trimEnd() };
}
