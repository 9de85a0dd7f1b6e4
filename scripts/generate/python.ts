/** Python's methods, functions and result types. */
import { QUESTIONS } from "../../src/api/questions/all.js";
import { ARCHIVE_OPTIONS } from "../../src/api/questions/archive.js";
import {
  isRequiredOption,
  keyOf,
  type Option,
  type PythonForm,
  type Question,
  snakeCase,
} from "../../src/api/questions/question.js";
import { fieldsOf, typedDicts } from "./interfaces.js";

/** A question has more than one if its table comes in several forms. */
export interface Method {
  question: Question;
  name: string;
  form: PythonForm;
}

export const METHODS: Method[] = QUESTIONS.flatMap((question) => {
  const { python = snakeCase(question.name) } = question;
  const forms = typeof python === "string" ? { [python]: "frame" as const } : python || {};
  return Object.entries(forms).map(([name, form]) => ({ question, name, form }));
});

interface Parameter extends Option {
  key: string;
  name: string;
  type: string;
  /** Absent if it must be given. */
  usual?: string;
  isVariadic: boolean;
}

const PROGRESS: Option = {
  help: "whether to show a bar; by default in a terminal or a notebook",
  python: { type: "bool | None" },
};

function parameter(key: string, option: Option, isArgument: boolean): Parameter {
  const { type } = option.python!;
  const isRequired = isRequiredOption(option, isArgument);
  const stated = option.default ? JSON.stringify(option.default) : type === "bool" && "False";
  return {
    ...option,
    key,
    name: snakeCase(key),
    type: isRequired || stated || /^Any$|None$/.test(type) ? type : `${type} | None`,
    usual: isRequired ? undefined : stated || "None",
    positional: isArgument || option.positional,
    isVariadic: isArgument && option.placeholder!.includes("..."),
  };
}

export function parametersOf({ arguments: named = {}, options = {} }: Question): Parameter[] {
  const offered = (declared: typeof options, isArgument: boolean) =>
    Object.entries(declared)
      .filter(([, { python }]) => python)
      .map(([key, option]) => parameter(key, option, isArgument));
  const all = [...offered(named, true), ...offered(options, false)];
  if (options.onProgress?.progress) all.push(parameter("progress", PROGRESS, false));
  return all.sort((a, b) => Number(!a.positional) - Number(!b.positional));
}

/** The type that it returns, and the method of `Call` that gives that. */
export function returnOf({ question: { result }, form }: Method): [type: string, take: string] {
  const nested = "columns" in result ? Object.entries(result.columns) : [];
  const json = nested.flatMap(([name, type]) => (type === "json" ? `"${name}"` : [])).join(", ");
  if (result.shape === "rows") {
    if (form === "frame") return ["pd.DataFrame", `frame(${json})`];
    return form === "arrow" ? ["pa.Table", "arrow()"] : ["Iterator[pa.RecordBatch]", "batches()"];
  }
  if (result.shape === "value") {
    if (result.python === "Drawing") return [result.python, "drawing()"];
    return [result.python, result.python.startsWith("list[") ? "joined()" : "value()"];
  }
  const type = `results.${result.type}`;
  if (result.shape === "row") return [type, `row(${json})`];
  return result.shape === "object"
    ? [type, `one(${type})`]
    : [`Iterator[${type}]`, `each(${type})`];
}

const indented = (lines: string[]): string[] => lines.map((line) => line && `    ${line}`);

const docstring = (lines: string[]): string[] =>
  `"""${lines.join("\n").replace(/["\\]/g, "\\$&")}${lines.length > 1 ? "\n" : ""}"""`.split("\n");

function definition(method: Method): string[] {
  const { question } = method;
  const { on, help, details, options } = question;
  const parameters = parametersOf(question);
  const signature = parameters.map(
    ({ name, type, usual, isVariadic }) =>
      `${isVariadic ? "*" : ""}${name}: ${type}${usual ? ` = ${usual}` : ""},`,
  );
  const firstKeyword = parameters.findIndex(({ positional }) => !positional);
  if (firstKeyword >= 0 && !parameters.some(({ isVariadic }) => isVariadic)) {
    signature.splice(firstKeyword, 0, "*,");
  }
  const given = parameters
    .filter(({ key }) => key !== "progress")
    .map(({ key, name, python }) => {
      return `"${key}": ${python!.convert ? `convert.${python!.convert.replace("$", name)}` : name},`;
    });
  const bar = options?.onProgress?.progress;
  const unit = bar && `${bar.unit}${bar.unit.endsWith("ch") ? "es" : "s"}`;
  const call = [`"${keyOf(question)}"`, typeof on === "string" ? "self._steps" : "None", "given"];
  if (bar) call.push(`Bar("${bar.title}", "${unit}", progress)`);
  const [type, take] = returnOf(method);
  const about = [
    `${help}.`,
    ...(details ? ["", details] : []),
    ...(parameters.length > 0 ? ["", "Args:"] : []),
    ...indented(parameters.map(({ name, help }) => `${name}: ${help}`)),
  ];
  return [
    "",
    `def ${method.name}(`,
    ...indented([...(typeof on === "string" ? ["self,"] : []), ...signature]),
    `) -> ${type}:`,
    ...indented([
      ...docstring(about),
      "given: dict[str, Any] = {",
      ...indented(given),
      "}",
      `answer: ${type} = Call(${call.join(", ")}).${take}`,
      "return answer",
    ]),
  ];
}

const file = (about: string, lines: string[]): string =>
  [
    `"""${about}"""`,
    "# Made by `npm run generate` from src/api/questions. Do not edit.",
    "# ruff: noqa",
    "# fmt: off",
    ...lines,
    "",
  ].join("\n");

const IMPORTS = [
  "",
  "from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence",
  "from typing import Any, Literal, TypedDict",
  "",
  "import pandas as pd",
  "import pyarrow as pa",
  "",
  "from .. import _values as convert",
  "from .. import results",
  "from .._asking import Askable, Bar, Call",
  "from .._display import Drawing",
  "from .._values import AsOf, Duration, Location, Names, Rows",
];

const methodsOn = (on: string): Method[] =>
  METHODS.filter(({ question }) => (typeof question.on === "string" ? question.on : "") === on);

const classFile = (on: string, name: string): string =>
  file(`The declared methods of \`${name}\`.`, [
    ...IMPORTS,
    "",
    `class ${name}Questions(Askable):`,
    ...indented(methodsOn(on).flatMap(definition)),
  ]);

/** The overview is a product, so its report is read as that of `derive` is: `report.made`. */
const READ_BY_ATTRIBUTE = "OverviewReport";

function resultsFile(): string {
  for (const { question } of METHODS) fieldsOf(question.result);
  const classes = [...typedDicts].flatMap(([name, fields]) => [
    "",
    ...(name === READ_BY_ATTRIBUTE
      ? ["@dataclass(frozen=True)", `class ${name}:`]
      : [`class ${name}(TypedDict):`]),
    ...indented(
      fields.flatMap(({ name, type, isOptional, comment }) => [
        `${name}: ${isOptional ? `NotRequired[${type}]` : type}`,
        ...(comment ? docstring([comment]) : []),
      ]),
    ),
  ]);
  return file("The types of results. Each TypedDict is a plain dict, with these keys.", [
    "",
    "from dataclasses import dataclass",
    "from typing import Any, NotRequired, TypedDict",
    "",
    "import numpy as np",
    "import pandas as pd",
    ...classes,
  ]);
}

/** `spool` takes these, and passes them on when it updates. */
function archiveOptions(): string[] {
  const parameters = parametersOf({ options: ARCHIVE_OPTIONS } as unknown as Question);
  const fields = parameters.filter(({ key }) => key !== "progress");
  return [
    "",
    "class ArchiveOptions(TypedDict, total=False):",
    ...indented(
      fields.flatMap(({ name, type, help }) => [`${name}: ${type}`, ...docstring([help])]),
    ),
  ];
}

export function pythonFiles(): Record<string, string> {
  const names = methodsOn("").map(({ name }) => `"${name}",`);
  const folder = "python/src/spoolhouse";
  return {
    [`${folder}/results.py`]: resultsFile(),
    [`${folder}/_generated/__init__.py`]: file("What is made from the declarations.", [
      "",
      "FUNCTIONS = [",
      ...indented(names),
      "]",
    ]),
    [`${folder}/_generated/index.py`]: classFile("index", "Index"),
    [`${folder}/_generated/selection.py`]: classFile("selection", "Selection"),
    [`${folder}/_generated/functions.py`]: file("The package's declared functions.", [
      ...IMPORTS,
      "",
      "__all__ = [",
      ...indented(['"ArchiveOptions",', ...names]),
      "]",
      ...archiveOptions(),
      ...methodsOn("").flatMap(definition),
    ]),
  };
}
