/** Checks that parsed JSON has the expected shape, and gives it the matching type. */

export type Shape<T> = (value: unknown) => value is T;
export type Shaped<S> = S extends Shape<infer T> ? T : never;

export const text = (value: unknown): value is string => typeof value === "string";

export const whole = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;

export const matching =
  (pattern: RegExp) =>
  (value: unknown): value is string =>
    text(value) && pattern.test(value);

/** A 64-bit integer, which JSON can hold exactly only as text. */
export const digits = matching(/^\d{1,19}$/);

export const nullable =
  <T>(shape: Shape<T>) =>
  (value: unknown): value is T | null =>
    value === null || shape(value);

export const optional =
  <T>(shape: Shape<T>) =>
  (value: unknown): value is T | undefined =>
    value === undefined || shape(value);

export const listOf =
  <T>(shape: Shape<T>) =>
  (value: unknown): value is T[] =>
    Array.isArray(value) && value.every(shape);

/** Other fields are allowed, so that a later release can add ones that are safe to ignore. */
export function fields<Fields extends Record<string, Shape<unknown>>>(shapes: Fields) {
  const entries = Object.entries(shapes);
  return (value: unknown): value is { [Name in keyof Fields]: Shaped<Fields[Name]> } =>
    typeof value === "object" &&
    value !== null &&
    entries.every(([name, shape]) => shape((value as Record<string, unknown>)[name]));
}
