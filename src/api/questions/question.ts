/**
 * What a question declares. Its command, its route, its Python method and its entry in the reference
 * are all made from this. Every command loads every declaration, so they import only light modules.
 */
import type { Problem } from "../../scan/target.js";
import type { ColumnType, ColumnTypes } from "../../tables/table.js";

/** How the command, the server or Python hears from work that is under way. */
export interface Listeners {
  warn?(message: string): void;
  progress?(done: number, total?: number): void;
  /** A file could not be scanned. */
  problem?(problem: Problem): void;
  /** One pass of work that goes on until it is stopped has ended. */
  pass?(result: unknown): void;
  signal?: AbortSignal;
}

/** The arguments and options of one call, by name. */
export type Given = Record<string, unknown>;

/** An option or an argument. `options.ts` has a function for each usual kind. */
export interface Option<Value = unknown> {
  /** Lower case, with no full stop. It names no flag, since Python shows it too. */
  help: string;
  required?: boolean;
  default?: string;

  /** Its name on the command line, if that is not its own in kebab case. False leaves it out. */
  flag?: string | false;
  /** Such as `<length>`. A switch has none. */
  placeholder?: string;
  choices?: readonly string[];
  /** Reads the command line's text. `earlier` is the value so far, for an option that repeats. */
  parse?(text: string, earlier: never): unknown;

  /** JSON Schema of its query parameter. With none, HTTP does not offer it. */
  schema?: object | undefined;

  /** With none, Python does not offer it. `convert` is a call into `_values.py`, with `$` for the value. */
  python?: { type: string; convert?: string } | undefined;
  /** Python takes this option by position as well as by name. */
  positional?: boolean;

  /** Turns what was given, such as the path of a table, into what the library takes. */
  load?(value: never, given: never): Promise<Value>;
  /** For a callback or a signal, which users do not give. */
  listen?(listeners: Listeners): Value | undefined;
  /** The labels of a progress bar, such as `Compacting` and `row`. */
  progress?: { title: string; unit: string };
}

/** Use it with `satisfies`. The compiler then refuses an option of the library that is not declared. */
export type OptionsOf<Options> = { [Name in keyof Options]-?: Option<NonNullable<Options[Name]>> };

export type Columns = Record<string, ColumnType>;

/** `type` names an interface in `src/`, whose fields and comments go into Python and the reference. */
export type Result =
  | { shape: "rows"; type?: string; columns: Columns; more?: string }
  | { shape: "row"; type: string; columns: Columns }
  | { shape: "object"; type: string }
  | { shape: "stream"; type: string }
  | { shape: "value"; python: string };

/** A table, and in Python a frame. `more` tells of the columns that depend on the data. */
export const rows = <Row>(type: string | undefined, columns: ColumnTypes<Row>, more?: string) =>
  ({ shape: "rows", type, columns: columns as Columns, more }) as const;

/** A table of one row, and in Python a typed dict. */
export const row = <Row>(type: string, columns: ColumnTypes<Row>) =>
  ({ shape: "row", type, columns: columns as Columns }) as const;

/** An object, and in Python a typed dict with its keys in snake case. */
export const object = (type: string) => ({ shape: "object", type }) as const;

/** Such objects, one after another. */
export const stream = (type: string) => ({ shape: "stream", type }) as const;

/** A plain value of this Python type. */
export const value = (python: string) => ({ shape: "value", python }) as const;

export const HEADINGS = ["Write", "Ask", "Describe", "Provenance", "Upkeep"] as const;

export interface CommandDeclaration {
  /** By default the question's name. */
  name?: string;
  /** For a subcommand such as `sets create`: the command above it. */
  parent?: { name: string; help: string; example: string };
  /** Where `--help` lists it. */
  heading: (typeof HEADINGS)[number];
  /** Lists it first under that heading. The others follow by subject, and then by name. */
  leads?: boolean;
  /** Each is what follows `spoolhouse`. */
  examples: readonly string[];
  /** In place of the question's own. */
  arguments?: Record<string, Option>;
  /** Those that only the command has. */
  options?: Record<string, Option>;
  /** Formats that its action adds to those of tables. */
  formats?: readonly string[];
  /** Pairs of options that cannot be given together. */
  conflicts?: readonly (readonly [string, string])[];
  /** Whether a location with no index gets one. */
  creates?(given: never): boolean;
  /** What it prints of a result that is not a table; by default the result's JSON. */
  says?(result: never, given: never): string | Promise<string>;
}

/** How a Python method takes a table. */
export type PythonForm = "frame" | "arrow" | "batches";

export interface Question {
  /** What has the function: a selection, an index, or the module that this loads. */
  on: "selection" | "index" | (() => Promise<object>);
  /** The function's name. It is called with the arguments, and then an object of the options. */
  name: string;
  /** One sentence, with no full stop. */
  help: string;
  /** More sentences, for Python's `help` and the reference. */
  details?: string;
  arguments?: Record<string, Option>;
  options?: Record<string, Option>;
  result: Result;
  /** Refuses options that do not go together. */
  check?(given: never): void;
  /** What to call the function with, if it does not take the arguments and options as they are. */
  prepare?(given: never): unknown[];
  /** What users should be warned of in a result. */
  warnings?(result: never): (string | false)[];

  command?: CommandDeclaration;
  /** Serves its rows at `/api/v1/NAME`. */
  route?: boolean;
  /** Its name if that is not `name` in snake case; or a name for each form of a table; or false. */
  python?: string | Record<string, PythonForm> | false;
}

/** The name by which Python asks it. */
export const keyOf = ({ on, name }: Question): string =>
  typeof on === "string" ? `${on}.${name}` : name;

export const snakeCase = (name: string): string =>
  name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

export const isRequiredOption = (option: Option, isArgument: boolean): boolean =>
  isArgument ? option.placeholder!.startsWith("<") : Boolean(option.required);

/** The names of the arguments and options that a question cannot do without. */
export const requiredOf = ({ arguments: given = {}, options = {} }: Question): string[] => [
  ...Object.keys(given).filter((name) => isRequiredOption(given[name]!, true)),
  ...Object.keys(options).filter((name) => isRequiredOption(options[name]!, false)),
];
