/** The page's one way to the server. */

export type Params = Record<string, string | number | boolean | readonly string[] | undefined>;

export interface Page<Row> {
  version: number;
  columns?: { name: string; type: string }[];
  rows: Row[];
  next: string | null;
}

export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The failure was the server's own, and so is over once the server is well again. */
export const isOutage = (error: unknown): boolean =>
  error instanceof ApiError &&
  (error.status === 0 || (error.status >= 500 && error.status !== 504));

/** Gets `failure` when a request finds the server changed or gone, and `up` whenever it is well. */
export const connection = new EventTarget();

function failure(status: number, message: string): ApiError {
  const isTrouble = [0, 401, 409].includes(status) || status >= 500;
  if (isTrouble) connection.dispatchEvent(new Event("failure"));
  return new ApiError(status, message);
}

const noAnswer = (signal: AbortSignal | undefined): Error =>
  signal?.reason?.name === "AbortError"
    ? signal.reason
    : failure(0, "The server does not answer. Check that it is still running.");

/** Kept for this tab alone, and never in the URL, which people share. */
const TOKEN = "spoolhouse-token";

export const hasToken = (): boolean => sessionStorage.getItem(TOKEN) !== null;

export const setToken = (token: string): void => sessionStorage.setItem(TOKEN, token);

/** Relative, so that the page works under a proxy's prefix. */
export function urlOf(route: string, params: Params = {}): string {
  const pairs = Object.entries(params).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => [name, String(item)]),
  );
  return `api/v1/${route}?${new URLSearchParams(pairs)}`;
}

export async function request(url: string, signal?: AbortSignal): Promise<Response> {
  const headers: Record<string, string> = hasToken()
    ? { authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` }
    : {};
  const response = await fetch(url, { headers, signal }).catch(() => {
    throw noAnswer(signal);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw failure(response.status, body?.message ?? `The server answered ${response.status}.`);
}

export const getJson = async <T>(url: string, signal?: AbortSignal): Promise<T> =>
  (await request(url, signal)).json().catch(() => {
    throw noAnswer(signal);
  });

/** Every row of a listing, in one request. */
export async function getRows<Row>(url: string, signal: AbortSignal): Promise<Row[]> {
  const text = await (await request(`${url}&format=jsonl`, signal)).text().catch(() => {
    throw noAnswer(signal);
  });
  return text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

const MOST_ROWS = 5000;

/** Follows `next`, which stays set if there are more rows than a page can usefully show. */
export async function getPages<Row>(
  url: string,
  signal: AbortSignal,
  most = MOST_ROWS,
): Promise<Page<Row>> {
  const all = await getJson<Page<Row>>(url, signal);
  while (all.next !== null && all.rows.length < most) {
    const page = await getJson<Page<Row>>(`${url}&cursor=${all.next}`, signal);
    all.rows.push(...page.rows);
    all.next = page.next;
  }
  return all;
}
