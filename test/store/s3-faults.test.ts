/** Answers that a real server gives too seldom to wait for, from a scripted one on loopback. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { S3Store } from "../../src/store/s3.js";
import { WriteRefused } from "../../src/store/store.js";
import { keysOf } from "../catalog/watched-store.js";
import { spoolhouse } from "../support/cli.js";

type Answer = (response: ServerResponse) => void;

const KEY_ID = "TESTKEYID";

const body =
  (text: string, status = 200): Answer =>
  (response) =>
    response.writeHead(status).end(text);
const error = (status: number, code: string) =>
  body(`<Error><Code>${code}</Code><Message>Key ${KEY_ID}</Message></Error>`, status);
const silence: Answer = () => {};
const halfBody: Answer = (response) =>
  response.writeHead(200, { "content-length": 1000 }).write("half");
const brokenBody: Answer = (response) =>
  response.writeHead(200, { "content-length": 1000 }).write("half", () => response.destroy());

function page(keys: string[], next?: string): Answer {
  const contents = keys.map(
    (key) =>
      `<Contents><Key>index/${key}</Key><Size>1</Size>` +
      "<LastModified>2024-01-01T00:00:00.000Z</LastModified></Contents>",
  );
  const token = next ? `<NextContinuationToken>${next}</NextContinuationToken>` : "";
  const truncated = `<IsTruncated>${Boolean(next)}</IsTruncated>`;
  return body(`<ListBucketResult>${truncated}${contents.join("")}${token}</ListBucketResult>`);
}

/** The last answer is repeated. */
async function scripted(...answers: Answer[]) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    (answers[requests.length] ?? answers.at(-1)!)(response);
    requests.push(request.resume());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.stubEnv("AWS_ENDPOINT_URL_S3", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv("AWS_PROFILE", undefined);
  vi.stubEnv("AWS_ACCESS_KEY_ID", KEY_ID);
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", "test-secret");
  const timeoutMs = answers.includes(silence) || answers.includes(halfBody) ? 500 : undefined;
  const store = await S3Store.open("s3://bucket/index", {}, timeoutMs);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    store.close();
    server.close().closeAllConnections();
  });
  return { store, requests };
}

const create = (store: S3Store) => store.create("slot", Buffer.from("bytes"));

test("a write is conditional and path-style, with no checksum but MD5", async () => {
  const { store, requests } = await scripted(error(412, "PreconditionFailed"));
  expect(await create(store)).toBe(false);
  expect(requests[0]!.url).toMatch(/^\/bucket\/index\/slot/);
  expect(requests[0]!.headers["if-none-match"]).toBe("*");
  expect(Object.keys(requests[0]!.headers).join()).not.toContain("checksum");
});

test.each<[string, Answer[], boolean]>([
  ["a 409", [error(409, "ConditionalRequestConflict")], false],
  ["silence", [silence], false],
  ["a 403 after a 500", [error(500, "InternalError"), error(403, "AccessDenied")], false],
  ["a 403", [error(403, "InvalidAccessKeyId")], true],
  ["a 501", [error(501, "NotImplemented")], true],
])("a write that meets %s fails, and knows whether that is final", async (_, answers, final) => {
  const failure = await create((await scripted(...answers)).store).catch((failure) => failure);
  expect(failure).toMatchObject({ code: "unavailable" });
  expect(failure instanceof WriteRefused).toBe(final);
  expect(failure.message).toContain("s3://bucket/index/slot");
  expect(failure.message).not.toContain(KEY_ID);
});

test.each([
  ["hangs", halfBody],
  ["breaks off", brokenBody],
])("a body that %s is fetched again, and never returned short", async (_, fault) => {
  expect(`${await (await scripted(fault, body("whole"))).store.get("a")}`).toBe("whole");
  await expect((await scripted(fault)).store.get("a")).rejects.toThrow(/Cannot read/);
});

test("a missing bucket is not a missing object", async () => {
  const { store } = await scripted(error(404, "NoSuchBucket"));
  await expect(store.get("a")).rejects.toThrow(/bucket does not exist/);
});

test("a listing goes on past short, empty and hanging pages", async () => {
  const answers = [page(["", "a"], "one"), page([], "two"), halfBody, page(["b"])];
  const { store, requests } = await scripted(...answers);
  expect(await keysOf(store)).toEqual(["a", "b"]);
  expect(requests.at(-1)!.url).toContain("continuation-token=two");
});

test("a failure on S3 is one line on standard error, with no notice from the SDK", async () => {
  await scripted(error(403, "InvalidAccessKeyId"));
  vi.stubEnv("AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED", undefined);
  const { status, stderr } = await spoolhouse(["info", "s3://bucket/index"]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^[^\n]*access was denied[^\n]*\n$/);
});
