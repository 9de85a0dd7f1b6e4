/** A value that a cache can weigh. */
export interface Sized<T> {
  value: T;
  /** About how much memory it holds. */
  bytes: number;
}
