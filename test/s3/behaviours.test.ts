/** What S3 and its imitators do, as their documentation has it, played in front of a real MinIO. */
import { randomUUID } from "node:crypto";
import { connect } from "node:net";
import { CreateBucketCommand, PutObjectLockConfigurationCommand } from "@aws-sdk/client-s3";
import { describe, expect, onTestFinished, test } from "vitest";
import { openIndex, reconcileArchive, updateArchive } from "../../src/index.js";
import type { Problem } from "../../src/scan/target.js";
import { openStore } from "../../src/store/open.js";
import { keysOf, tamper } from "../catalog/watched-store.js";
import { archiveOf, pathsOf, TOY, toy } from "../scan/archives.js";
import { uploaded } from "../scan/upload.js";
import { privateCertificate } from "../support/certificate.js";
import { listen, NO_CREDENTIALS, setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { owner, publicBucket } from "./buckets.js";
import { isForPart, isListing, refuse, relay, s3Proxy } from "./proxy.js";

const NAMES = ["a", "b", "c"];
const SCAN = { ...TOY, workers: 1 };
const toyArchive = (place?: string) =>
  uploaded(archiveOf(Object.fromEntries(NAMES.map((name) => [name, toy()]))), place);

let made = 0;

async function newIndex(location = scratchLocation()): Promise<string> {
  await using index = await openIndex(location, { create: true });
  // Memory that held an earlier test's part must not pass for this one.
  const attrs = { nonce: randomUUID().repeat(++made) };
  await index.append(
    NAMES.map((source_path) => ({ source_path, dims: [], shape: [], attrs, coords: {} })),
  );
  return location;
}

/** Reads a part. */
async function selected(location: string): Promise<string[]> {
  await using index = await openIndex(location);
  const paths = [];
  for await (const record of index.select()) paths.push(record.source_path);
  return paths;
}

describe.runIf(onS3)("a listing", () => {
  const firstKeyOnly = (xml: string) =>
    xml.replace(/(<\/Contents>)<Contents>.*<\/Contents>/s, "$1");
  test.each<[string, (xml: string) => string]>([
    ["is truncated with no token", (xml) => firstKeyOnly(xml).replace(">false<", ">true<")],
    ["is an empty 200", () => ""],
    ["has fewer keys than it counts", firstKeyOnly],
    ["stops in mid-page", (xml) => xml.slice(0, xml.indexOf("</Contents>") + 11)],
  ])("that %s is asked for again, and never taken for the end", async (_, spoil) => {
    const root = await toyArchive();
    const options = { ...SCAN, index: scratchFolder() };
    await updateArchive(root, options);
    let faults = Number.POSITIVE_INFINITY;
    await s3Proxy(async (incoming, outgoing, ask) => {
      if (isListing(incoming) && faults-- > 0) outgoing.end(spoil(`${(await ask()).body}`));
    });
    await expect(reconcileArchive(root, options)).rejects.toThrow(/^Cannot list/);
    faults = 1;
    expect(await reconcileArchive(root, options)).toMatchObject({ removed: 0 });
    expect(await pathsOf(options.index)).toEqual(NAMES);
  });
});

describe.runIf(onS3)("S3", () => {
  test("is waited for through 5 s of SlowDown on a listing or a write, and 3 s on a query", async () => {
    const [listed, queried, written] = [await toyArchive(), await newIndex(), await newIndex()];
    const ends = new Map<string, number>();
    await s3Proxy((incoming, outgoing) => {
      const { url, method } = incoming;
      const [kind, ms] = isForPart(incoming)
        ? ["query", 3000]
        : method === "PUT"
          ? ["write", 5000]
          : ["listing", 5000];
      if (kind === "listing" && !(isListing(incoming) && url!.includes(listed.slice(-36)))) return;
      if (!ends.has(kind)) ends.set(kind, Date.now() + ms);
      if (Date.now() < ends.get(kind)!) refuse(outgoing, 503, "SlowDown");
    });
    const [source, target] = [await openStore(listed), await openStore(written)];
    expect(
      await Promise.all([keysOf(source), selected(queried), target.create("a", Buffer.from("a"))]),
    ).toEqual([NAMES, NAMES, true]);
    expect(ends.size).toBe(3);
  });

  test("with a private CA is trusted once AWS_CA_BUNDLE names it", async () => {
    const certificate = privateCertificate();
    await s3Proxy(undefined, certificate);
    setEnv({ AWS_CA_BUNDLE: undefined });
    await expect(newIndex()).rejects.toThrow(/not trusted.*AWS_CA_BUNDLE/);
    setEnv({ AWS_CA_BUNDLE: certificate.caFile });
    const root = await toyArchive();
    await updateArchive(root, SCAN);
    expect(await selected(root)).toEqual(NAMES);
  });

  test("is reached through HTTP_PROXY, with its password, unless NO_PROXY says not to", async () => {
    const { server, traffic } = relay();
    const direct = await s3Proxy();
    const proxy = `http://me:p%40ss@127.0.0.1:${await listen(server)}`;
    setEnv({ HTTP_PROXY: proxy, http_proxy: undefined, NO_PROXY: "", no_proxy: "" });
    const location = await newIndex();
    expect(await selected(location)).toEqual(NAMES);
    expect(direct.requests.length).toBe(0);
    expect(traffic.requests.some(isForPart)).toBe(true);
    const passwords = traffic.requests.map(({ headers }) => headers["proxy-authorization"]);
    expect(new Set(passwords)).toEqual(new Set([`Basic ${btoa("me:p@ss")}`]));

    traffic.requests.length = 0;
    setEnv({ NO_PROXY: "127.0.0.1" });
    expect(await selected(location)).toEqual(NAMES);
    expect(traffic.requests.length).toBe(0);
  });

  test("with a private CA is reached through HTTPS_PROXY", async () => {
    const certificate = privateCertificate();
    const sources = new Set<number | undefined>();
    await s3Proxy(({ socket }) => sources.add(socket.remotePort), certificate);
    const port = Number(new URL(process.env.AWS_ENDPOINT_URL!).port);
    setEnv({ AWS_ENDPOINT_URL: `https://localhost:${port}` });
    const tunnels = new Set<number | undefined>();
    const server = relay().server.on("connect", (_, client) => {
      const onward = connect(port, "127.0.0.1", () => {
        tunnels.add(onward.localPort);
        client.write("HTTP/1.1 200 OK\r\n\r\n");
        client.pipe(onward).pipe(client);
      });
      for (const socket of [client, onward]) socket.on("error", () => {});
      onTestFinished(() => void onward.destroy());
    });
    setEnv({ AWS_CA_BUNDLE: certificate.caFile, NO_PROXY: "", no_proxy: "" });
    setEnv({ HTTPS_PROXY: `http://127.0.0.1:${await listen(server)}`, https_proxy: undefined });
    expect(await selected(await newIndex())).toEqual(NAMES);
    expect([...sources].filter((source) => !tunnels.has(source))).toEqual([]);
  });

  test("is signed for AWS_DEFAULT_REGION, and then for the region that the bucket names", async () => {
    const location = await newIndex();
    const regions: string[] = [];
    await s3Proxy(({ headers }, outgoing) => {
      regions.push(headers.authorization!.split("/")[2]!);
      if (regions.at(-1) === "us-east-1") return;
      refuse(outgoing, 301, "PermanentRedirect", { "x-amz-bucket-region": "us-east-1" });
    });
    setEnv({ AWS_REGION: undefined, AWS_DEFAULT_REGION: "eu-north-1" });
    expect(await selected(location)).toEqual(NAMES);
    expect(regions[0]).toBe("eu-north-1");
    expect(regions.slice(regions.length / 2)).not.toContain("eu-north-1");
  });

  test("may answer 403 for a missing key, which is not the same as a forbidden one", async () => {
    const [root, other] = [await toyArchive(), await uploaded(archiveOf({ forbidden: "" }))];
    await s3Proxy(async ({ url }, outgoing, ask) => {
      if (url!.includes("/forbidden") || (await ask()).status === 404) {
        refuse(outgoing, 403, "AccessDenied");
      }
    });
    expect(await updateArchive(root, SCAN)).toMatchObject({ sources: 3 });
    const store = await openStore(other);
    expect(await store.get("missing")).toBeUndefined();
    await expect(store.get("forbidden")).rejects.toThrow(/access was denied/);
  });

  test("is spoken to over connections that are kept open", async () => {
    const ports = new Set<number | undefined>();
    await s3Proxy(({ socket }) => ports.add(socket.remotePort));
    const store = await openStore(scratchLocation());
    for (const key of NAMES) await store.get(key);
    expect(ports.size).toBe(1);
  });

  test("under Object Lock gets the checksum that it demands", async () => {
    const Bucket = randomUUID();
    await owner().send(new CreateBucketCommand({ Bucket, ObjectLockEnabledForBucket: true }));
    const ObjectLockConfiguration = {
      ObjectLockEnabled: "Enabled",
      Rule: { DefaultRetention: { Mode: "GOVERNANCE", Days: 1 } },
    } as const;
    await owner().send(new PutObjectLockConfigurationCommand({ Bucket, ObjectLockConfiguration }));
    // MinIO checks a checksum that is given, but unlike AWS does not insist on one.
    await s3Proxy(({ method, headers }, outgoing) => {
      if (method === "PUT" && !headers["content-md5"]) refuse(outgoing, 400, "InvalidRequest");
    });
    expect(await selected(await newIndex(`s3://${Bucket}/index`))).toEqual(NAMES);
  });

  test("in a directory bucket is refused before any request", async () => {
    const traffic = await s3Proxy();
    await expect(newIndex("s3://das--use1-az4--x-s3/index")).rejects.toThrow(/directory bucket/);
    expect(traffic.requests.length).toBe(0);
  });

  test("names cold storage as the reason, for a data file and for a part", async () => {
    const [root, location] = [await toyArchive(), await newIndex()];
    await s3Proxy(({ method, url }, outgoing) => {
      const isCold = method === "GET" && /\/b(\?|$)|\.parquet/.test(url!);
      if (isCold) refuse(outgoing, 403, "InvalidObjectState");
    });
    setEnv({ AWS_MAX_ATTEMPTS: "2" });
    const problems: Problem[] = [];
    const onProblem = (problem: Problem) => problems.push(problem);
    await updateArchive(root, { ...SCAN, index: scratchFolder(), onProblem });
    const reason = expect.stringContaining("Glacier");
    expect(problems).toEqual([{ path: "b", kind: "unreadable", reason }]);
    await expect(selected(location)).rejects.toMatchObject({
      code: "unavailable",
      message: reason,
    });
  });

  test("that charges the requester is read only if the user accepts", async () => {
    const root = await toyArchive();
    await s3Proxy(({ headers }, outgoing) => {
      if (headers["x-amz-request-payer"] !== "requester") refuse(outgoing, 403, "AccessDenied");
    });
    const options = { ...SCAN, index: scratchFolder() };
    await expect(updateArchive(root, options)).rejects.toThrow(/--requester-pays/);
    expect(await updateArchive(root, { ...options, requesterPays: true })).toMatchObject({
      patches: 3,
    });
    setEnv({ AWS_REQUEST_PAYER: "requester" });
    expect(await selected(await newIndex())).toEqual(NAMES);
  });

  test("that is public is scanned into a local index with no credentials", async () => {
    const root = await toyArchive(await publicBucket("GetObject", "ListBucket"));
    setEnv(NO_CREDENTIALS);
    const options = { ...SCAN, index: scratchFolder() };
    await expect(updateArchive(root, options)).rejects.toThrow(/--no-sign-request/);
    await updateArchive(root, { ...options, anonymous: true });
    expect(await pathsOf(options.index)).toEqual(NAMES);
  });
});

describe.runIf(onS3)("a reply that is cut short, and states no length,", () => {
  test.each([
    ["a commit", /log\/.*1\.json/],
    ["a part", /\.parquet/],
  ])("is fetched again, for %s, and is not remembered", async (_, victim) => {
    const location = await newIndex();
    let cuts = 1;
    await s3Proxy(async ({ method, url, socket }, _outgoing, ask) => {
      if (method !== "GET" || !victim.test(url!) || url!.includes("list-type") || cuts-- <= 0)
        return;
      const { status, body } = await ask();
      const head = Buffer.from(`HTTP/1.1 ${status} OK\r\nConnection: close\r\n\r\n`);
      socket.end(Buffer.concat([head, body.subarray(0, body.length / 2)]));
    });
    expect(await selected(location)).toEqual(NAMES);
    expect(cuts).toBeLessThan(0);
    expect(await selected(location)).toEqual(NAMES);
  });

  test("is told apart from a part that really is", async () => {
    const store = await openStore(await newIndex());
    const [part] = await keysOf(store, "parts/");
    await tamper(store, part!, (bytes) => bytes.subarray(0, bytes.length / 2));
    await expect(selected(store.location)).rejects.toMatchObject({ code: "damaged" });
  });
});
