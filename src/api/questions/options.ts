/** The kinds of option: how the command line, HTTP and Python each take one. */
import { invalidInput } from "../../errors.js";
import { parseDuration } from "../../model/time.js";
import type { Option } from "./question.js";

/** A kind is a function of the placeholder, the help, and whatever this one option changes. */
export const kind =
  <Value>(traits: Partial<Option<Value>>) =>
  (placeholder: string, help: string, changes?: Partial<Option<never>>): Option<Value> => ({
    ...traits,
    placeholder,
    help,
    ...changes,
  });

export const flag = (help: string, changes?: Partial<Option<never>>): Option<boolean> => ({
  help,
  schema: { type: "boolean" },
  python: { type: "bool" },
  ...changes,
});

const TEXT = { type: "string" };

export const text = kind<string>({ schema: TEXT, python: { type: "str" } });

/** A path or a URL. */
export const location = kind<string>({ python: { type: "Location", convert: "place($)" } });

/** The path of a table. Python also takes a frame or records, which it writes to a file. */
export const tableFile = kind<never>({ python: { type: "Rows", convert: "upload($)" } });

export const choice = <const Choice extends string>(
  choices: readonly Choice[],
  ...rest: Parameters<typeof text>
): Option<Choice> =>
  kind<Choice>({
    choices,
    schema: { ...TEXT, enum: choices },
    python: { type: `Literal[${choices.map((one) => JSON.stringify(one)).join(", ")}]` },
  })(...rest);

/** A version, a time or a tag. */
export const when = kind<string>({ schema: TEXT, python: { type: "AsOf" } });

export function parseWholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw invalidInput("Give a whole number, from 0.");
}

export const wholeNumber = kind<number>({
  parse: parseWholeNumber,
  schema: { type: "integer", minimum: 0 },
  python: { type: "int" },
});

function parseLength(text: string): bigint {
  const length = text === "0" ? 0n : parseDuration(text);
  if (length !== undefined && length >= 0n) return length;
  throw invalidInput("Give a length of time, such as 30s, 10m, 12h or 7d.");
}

const PYTHON_DURATION = { type: "Duration", convert: "duration($)" };

export const duration = kind<bigint>({ parse: parseLength, schema: TEXT, python: PYTHON_DURATION });

/** A length of time that the library takes as text, and checks itself. */
export const durationText = kind<string>({ schema: TEXT, python: PYTHON_DURATION });

/** A length along the ground or the fibre. A bare number is in metres. */
export const length = kind<string>({ python: { type: "Any", convert: "text($)" } });

export const parseMilliseconds = (text: string): number => Number(parseLength(text)) / 1e6;

/** A length of time that the library takes in milliseconds. */
export const milliseconds = kind<number>({
  parse: parseMilliseconds,
  python: { type: "Duration", convert: "milliseconds($)" },
});

const LIST = {
  schema: { type: "array", items: TEXT, maxItems: 200 },
  python: { type: "Names", convert: "names($)" },
};

export const parseRepeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** A list, of which the command line takes one item each time that the option is given. */
export const repeated = kind<string[]>({ ...LIST, parse: parseRepeated });

/** A backslash escapes a comma. */
export const parseNames = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/(?<!\\),/).map((item) => item.trim().replaceAll("\\,", ",")),
];

/** A list, which the command line also takes as `A,B`. */
export const names = kind<string[]>({ ...LIST, parse: parseNames });

/** A callback or a signal. */
export const listener = <Value>(listen: NonNullable<Option<Value>["listen"]>): Option<Value> => ({
  help: "",
  flag: false,
  listen,
});

/** For `onWarning`. Python raises each as a `SpoolhouseWarning`, and the command prints it. */
export const WARNINGS = listener(
  ({ warn }) =>
    (warning: string | { message: string }) =>
      warn?.(typeof warning === "string" ? warning : warning.message),
);

/** For `signal`. Ctrl-C in Python aborts it. */
export const SIGNAL = listener(({ signal }) => signal);

/** For `onProgress(done, total)`. */
export const progress = (title: string, unit: string) => ({
  ...listener((listeners) => listeners.progress),
  progress: { title, unit },
});

/** An option that only a TypeScript program can give. */
export const TYPESCRIPT_ONLY: Option<never> = { help: "", flag: false };
