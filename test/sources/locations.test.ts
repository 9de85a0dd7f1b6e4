import { expect, it } from "vitest";
import { openIndex } from "../../src/index.js";
import { locateSource } from "../../src/sources/locations.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3 } from "../support/stores.js";
import { webServer } from "../support/web-server.js";

const WEB = "https://example.org/das";

it.for([
  ["/data", { source_path: "arm 1/a..b.h5" }, "/data/arm 1/a..b.h5"],
  ["/data", { source_path: "%2e%2e/a.h5" }, "/data/%2e%2e/a.h5"],
  [WEB, { source_path: "%2e%2e/a b.h5" }, `${WEB}/%252e%252e/a%20b.h5`],
  ["/data", { source_path: "/other/a.h5" }, "/other/a.h5"],
  ["/data", { base_uri: `${WEB}/`, source_path: "a%20b.h5" }, `${WEB}/a%20b.h5`],
] as const)("under %s, %j is at %s", ([root, source, location]) => {
  expect(locateSource({ root, isPublic: false }, source)).toBe(location);
});

it.for([
  ["/data", { source_path: "../a.h5" }],
  ["/data", { source_path: "a/../../a.h5" }],
  ["C:\\data", { source_path: "..\\a.h5" }],
  [undefined, { source_path: "../a.h5" }],
  [WEB, { source_path: "../a.h5" }],
  ["/data", { base_uri: WEB, source_path: "%2E%2e/a.h5" }],
  ["/data", { base_uri: "file:///data", source_path: "..%2fa.h5" }],
  ["/data", { base_uri: "s3://bucket/das", source_path: "../a.h5" }],
] as const)("under %s, %j leaves its root", ([root, source]) => {
  expect(() => locateSource({ root, isPublic: false }, source)).toThrow("must stay inside");
});

// Only the run with S3 has httpfs.
it.runIf(onS3)(
  "an index on the web leads to servers, and to nothing on the reader's machine",
  async () => {
    const folder = scratchFolder();
    const own = await openIndex(folder, { create: true });
    const local = [
      { source_path: "/data/a.h5" },
      { source_path: "file:///data/a.h5" },
      { source_path: "a.h5", base_uri: "file:///data" },
      { source_path: "a.h5", base_uri: "data" },
      { source_path: "a.h5", base_uri: "local:///data" },
      { source_path: "a.h5" },
    ];
    const remote = [
      { source_path: `${WEB}/a.h5` },
      { source_path: "a.h5", base_uri: "s3://bucket" },
    ];
    await own.append([...local, ...remote].map((source, n) => ({ ...source, attrs: { n } })));
    const published = await openIndex((await webServer(folder)).url);
    const pathsOf = (index: typeof own, selector: string) => index.select(selector).paths();
    expect(await pathsOf(own, "n=0..7")).toHaveLength(8);
    expect(await pathsOf(published, "n=6..7")).toEqual([`${WEB}/a.h5`, "s3://bucket/a.h5"]);
    for (const n of local.keys()) {
      await expect(pathsOf(published, `n=${n}`)).rejects.toThrow("may lead only to web servers");
    }
    own.close();
    published.close();
  },
);
