/** Reads the fields of the library's result types, and their comments, from its source. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ESTree, parseSync } from "rolldown/utils";
import { type Result, snakeCase } from "../../src/api/questions/question.js";

export interface Field {
  /** In snake case. */
  name: string;
  /** In Python. */
  type: string;
  isOptional: boolean;
  comment: string;
}

const SRC = fileURLToPath(new URL("../../src", import.meta.url));

const sources = readdirSync(SRC, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .sort()
  .map((file) => readFileSync(join(SRC, file), "utf8"));

/** Where two files use one name, `near` decides, and then the name that the package exports. */
function sourceOf(name: string, near = ""): string | undefined {
  const declares = (text: string) => new RegExp(`^(export )?interface ${name}\\b`, "m").test(text);
  if (declares(near)) return near;
  const exported = readFileSync(join(SRC, "api/types.ts"), "utf8");
  const [, file] = new RegExp(`\\b${name}\\b[^}]*\\} from "(.*)\\.js"`).exec(exported) ?? [];
  if (file === undefined) return sources.find(declares);
  return [readFileSync(join(SRC, "api", `${file}.ts`), "utf8")].find(declares);
}

const KEYWORDS: Record<string, string> = {
  TSStringKeyword: "str",
  TSBooleanKeyword: "bool",
  TSBigIntKeyword: "int",
  TSNullKeyword: "None",
};

/** The interfaces that have been asked for, each after those that it refers to. */
export const typedDicts = new Map<string, Field[]>();

function pythonType(node: ESTree.TSType, source: string, number: string): string {
  const of = (inner: ESTree.TSType) => pythonType(inner, source, number);
  switch (node.type) {
    case "TSNumberKeyword":
      return number;
    case "TSArrayType":
      return `list[${of(node.elementType)}]`;
    case "TSTypeOperator":
    case "TSParenthesizedType":
      return of(node.typeAnnotation);
    case "TSLiteralType":
      return "value" in node.literal && typeof node.literal.value === "string" ? "str" : "Any";
    case "TSUnionType": {
      const types = new Set(node.types.filter(({ type }) => type !== "TSUndefinedKeyword").map(of));
      return types.has("Any") ? "Any" : [...types].join(" | ");
    }
    case "TSTypeReference": {
      const name = source.slice(node.typeName.start, node.typeName.end);
      if (name === "Nanoseconds") return "np.datetime64";
      if (name === "Record" || name === "ArrayAddress") return "dict[str, Any]";
      return node.typeArguments || !sourceOf(name, source) ? "Any" : typedDict(name, source);
    }
    default:
      return KEYWORDS[node.type] ?? "Any";
  }
}

function membersOf(name: string, near?: string) {
  const source = sourceOf(name, near);
  if (source === undefined) return [];
  const { program, comments } = parseSync("types.ts", source);
  const declaration = program.body
    .map((node) => (node.type === "ExportNamedDeclaration" ? node.declaration : node))
    .find((node) => node?.type === "TSInterfaceDeclaration" && node.id.name === name);
  const { extends: bases, body } = declaration as ESTree.TSInterfaceDeclaration;
  const own = body.body.flatMap((member) => {
    if (member.type !== "TSPropertySignature") return [];
    const above = comments.findLast(({ end }) => end <= member.start);
    const isAttached = above && source.slice(above.end, member.start).trim() === "";
    const comment = isAttached ? above.value.replace(/^\*|\s*\n\s*\*?/g, "").trim() : "";
    const key = snakeCase(source.slice(member.key.start, member.key.end));
    return { key, comment, member, source };
  });
  const inherited: typeof own = bases.flatMap(({ expression: { start, end } }) =>
    membersOf(source.slice(start, end), source),
  );
  return [...inherited.filter(({ key }) => !own.some((other) => other.key === key)), ...own];
}

/** A `number` is an int unless its comment has the tag `@float`. Returns the name. */
function typedDict(name: string, near?: string): string {
  if (typedDicts.has(name)) return name;
  if (!sourceOf(name, near)) throw new Error(`There is no interface ${name} in src/.`);
  const fields = membersOf(name, near).map(({ key, comment, member, source }) => {
    const number = comment.includes("@float") ? "float" : "int";
    return {
      name: key,
      type: pythonType(member.typeAnnotation!.typeAnnotation, source, number),
      isOptional: member.optional,
      comment: comment.replace("@float", "").trim(),
    };
  });
  typedDicts.set(name, fields);
  return name;
}

const CELLS = { time: "pd.Timestamp", duration: "pd.Timedelta", json: "Any" };

export function fieldsOf(result: Result): Field[] {
  if (result.shape === "value") return [];
  if (!("columns" in result)) return typedDicts.get(typedDict(result.type))!;
  const members = result.type ? membersOf(result.type) : [];
  const fields = Object.entries(result.columns).map(([name, column]) => {
    const { comment = "", member, source } = members.find(({ key }) => key === name) ?? {};
    const type = CELLS[column as keyof typeof CELLS] ?? column;
    const isNullable = member && /\bnull\b/.test(source!.slice(member.start, member.end));
    const orNone = isNullable && type !== "Any" ? " | None" : "";
    return { name, type: type + orNone, isOptional: false, comment };
  });
  if (result.shape === "row") typedDicts.set(result.type, fields);
  return fields;
}
