/**
 * Valibot schemas that also write, so that one declaration gives a document's checks, its type and
 * its JSON. Fields are named in camelCase here, and in snake_case in the JSON.
 */
import * as v from "valibot";

export type Schema<T> = v.GenericSchema<unknown, T> & { toJson(value: T): unknown };
export type ValueOf<S extends v.GenericSchema> = v.InferOutput<S>;

const schema = <T>(
  reader: v.GenericSchema<unknown, T>,
  toJson: (value: T) => unknown = (value) => value,
): Schema<T> => ({ ...reader, toJson });

/** A schema whose value in memory has another form. */
export const converted = <Stored, T>(
  stored: Schema<Stored>,
  read: (value: Stored) => T,
  write: (value: T) => Stored,
) => schema<T>(v.pipe(stored, v.transform(read)), (value) => stored.toJson(write(value)));

export const isWhole = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;

export const text = schema(v.string());
export const whole = schema(v.custom<number>(isWhole));
export const flag = schema(v.literal(true));

export const textThat = (isValid: (value: string) => boolean) =>
  schema(v.pipe(v.string(), v.check(isValid)));

/** A 64-bit integer, which JSON can hold exactly only as text. */
export const int64 = converted<string, bigint>(
  textThat((value) => /^\d{1,19}$/.test(value)),
  BigInt,
  String,
);

/** Always in the JSON, as null if there is no value. */
export const nullable = <T>(item: Schema<T>) =>
  schema<T | undefined>(
    v.pipe(
      v.nullable(item),
      v.transform((value) => value ?? undefined),
    ),
    (value) => (value === undefined ? null : item.toJson(value)),
  );

/** Left out of the JSON if there is no value. */
export const optional = <T>(item: Schema<T>) =>
  schema<T | undefined>(v.optional(item), (value) =>
    value === undefined ? undefined : item.toJson(value),
  );

export const listOf = <T>(item: Schema<T>) =>
  schema<readonly T[]>(v.array(item), (list) => list.map((value) => item.toJson(value)));

/** A value that is checked in place and not copied. */
export const plain = <T>(isValid: (value: unknown) => value is T) => schema(v.custom<T>(isValid));

/** A list that is checked in place and not copied, since a checkpoint holds millions of values. */
export const plainListOf = <T>(isItem: (value: unknown) => value is T) =>
  schema(v.custom<T[]>((list) => Array.isArray(list) && list.every(isItem)));

type Entries = Record<string, v.GenericSchema & { toJson(value: never): unknown }>;

/** A field that may have no value is an optional property. */
type ValuesOf<E extends Entries> = {
  [Name in keyof E as undefined extends ValueOf<E[Name]> ? never : Name]: ValueOf<E[Name]>;
} & {
  [Name in keyof E as undefined extends ValueOf<E[Name]> ? Name : never]?: ValueOf<E[Name]>;
};

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Other fields are ignored, so that a later release can add ones that are safe to ignore. */
export function fields<E extends Entries>(entries: E): Schema<ValuesOf<E>> {
  const all = Object.entries(entries).map(([name, item]) => ({ name, key: snakeCase(name), item }));
  function rename(json: Record<string, unknown>): ValuesOf<E> {
    const values: Record<string, unknown> = {};
    for (const { name, key } of all) if (json[key] !== undefined) values[name] = json[key];
    return values as ValuesOf<E>;
  }
  const object = v.object(Object.fromEntries(all.map(({ key, item }) => [key, item])));
  return schema(v.pipe(object, v.transform(rename)), (values: Record<string, unknown>) =>
    Object.fromEntries(all.map(({ name, key, item }) => [key, item.toJson(values[name] as never)])),
  );
}

/** The value, or the path of the first field that is missing or malformed. */
export function fromJson<T>(schema: Schema<T>, json: unknown): { value: T } | { badField: string } {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return { value: result.output };
  return { badField: v.getDotPath(result.issues[0]) ?? "" };
}
