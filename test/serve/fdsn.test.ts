import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { beforeAll, describe, expect, test } from "vitest";
import { codeMatcher } from "../../src/serve/fdsn/wildcards.js";
import { seedV2Record } from "../fixtures/binary/miniseed.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch, served } from "./server.js";

async function service(...args: Parameters<typeof served>) {
  const { url } = await served(...args);
  const ask = (path: string, body?: string) =>
    fetch(`${url}/fdsnws/availability/1/${path}`, {
      ...(body !== undefined && { method: "POST", body }),
      headers: { "content-type": "application/x-www-form-urlencoded" },
    });
  const text = async (path: string, body?: string) => (await ask(path, body)).text();
  /** Without the header, the padding, and what all the times share. */
  const rows = async (path: string, body?: string) =>
    (await text(path, body))
      .replace(/2024-01-01T00:|0{5}Z?(?=\s)/g, "")
      .split("\n")
      .filter((line) => line && !line.startsWith("#"))
      .map((line) => line.split(/ +/).join(" "));
  return { ask, text, rows };
}

let fdsn: Awaited<ReturnType<typeof service>>;

beforeAll(async () => {
  const coded = { attrs: { network: "NO", station: "Z", location: "01", channel: "HSZ" } };
  const merged = { attrs: { station: "Q", mseed_publication_version: 4 } };
  const catalog = await indexOf(
    [patch("A", 0, 10), patch("A", 10.02, 20.02), patch("A", 25, 30), patch("Z", 0, 10, coded)],
    [patch("O", 0, 10), patch("O", 5, 15), patch("O", 10, 20), patch("R", 0, 10)],
    [
      patch("R", 10, 20, {}, 5),
      patch("Q", 0, 10),
      patch("Q", 10, 20, merged),
      { source_path: "n" },
    ],
  );
  fdsn = await service(catalog);
});

describe("query", () => {
  test.each([
    ["sta=A", ["XX A -- HSF D 10.0 00:00.0 00:19.920000Z", "XX A -- HSF D 10.0 00:25.0 00:29.9"]],
    ["sta=A&mergegaps=5.08", ["XX A -- HSF D 10.0 00:00.0 00:29.9"]],
    ["sta=A&mergegaps=5&limit=1", ["XX A -- HSF D 10.0 00:00.0 00:19.920000Z"]],
    ["sta=A&start=2024-01-01T00:00:26&end=2599-12-31", ["XX A -- HSF D 10.0 00:26.0 00:29.9"]],
    ["sta=A&endtime=2024-01-01T00:00:03Z", ["XX A -- HSF D 10.0 00:00.0 00:03.0"]],
    ["sta=O", ["XX O -- HSF D 10.0 00:00.0 00:19.9", "XX O -- HSF D 10.0 00:05.0 00:14.9"]],
    ["sta=O&merge=overlap", ["XX O -- HSF D 10.0 00:00.0 00:19.9"]],
    ["sta=R", ["XX R -- HSF D 10.0 00:00.0 00:09.9", "XX R -- HSF D 5.0 00:10.0 00:19.8"]],
    ["sta=R&merge=samplerate", ["XX R -- HSF D 00:00.0 00:19.8"]],
    ["quality=M,R", ["XX Q -- HSF M 10.0 00:10.0 00:19.9"]],
    ["sta=Q&merge=quality,samplerate", ["XX Q -- HSF 00:00.0 00:19.9"]],
    ["network=N?,AB&station=*&location=0*&channel=?SZ", ["NO Z 01 HSZ D 10.0 00:00.0 00:09.9"]],
    ["net=NO&loc=--", []],
    ["loc=--,01&cha=*Z&format=request", ["NO Z 01 HSZ 00:00.0 00:09.9"]],
  ])("%s", async (params, expected) => {
    expect(await fdsn.rows(`query?${params}`)).toEqual(expected);
  });
});

test.each([
  ["", "Z A O Q Q R R"],
  ["orderby=timespancount_desc&limit=3", "A O Z"],
  ["orderby=timespancount", "Z Q Q R R A O"],
  ["orderby=latestupdate", "Z A O R Q Q R"],
  ["orderby=latestupdate_desc", "Q Q R O R Z A"],
])("extent?%s", async (params, stations) => {
  const rows = await fdsn.rows(`extent?${params}`);
  expect(rows.map((row) => row.split(" ")[1]).join(" ")).toBe(stations);
});

test("the formats are laid out as the specification has them", async () => {
  const [earliest, latest] = ["2024-01-01T00:00:00.000000Z", "2024-01-01T00:00:29.900000Z"];
  const updated = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  const source = { network: "XX", station: "A", location: "", channel: "HSF" };
  const json = async (path: string) => (await fdsn.ask(`${path}&format=json`)).json();
  expect(await json("extent?sta=A")).toEqual({
    created: updated,
    version: 1,
    datasources: [
      {
        ...{ ...source, quality: "D", samplerate: 10, earliest, latest, updated },
        ...{ timespanCount: 2, restriction: "OPEN" },
      },
    ],
  });
  const query = await json("query?sta=A,R&merge=quality,samplerate&show=latestupdate");
  expect(query.datasources).toEqual([
    {
      ...source,
      updated,
      timespans: [
        [earliest, expect.any(String)],
        [expect.any(String), latest],
      ],
    },
    expect.objectContaining({ station: "R" }),
  ]);
  expect((await fdsn.text("extent?sta=A")).split(/\s+/).slice(0, 11).join(" ")).toBe(
    "#Network Station Location Channel Quality SampleRate Earliest Latest Updated TimeSpans Restriction",
  );
  expect((await fdsn.text("query?sta=A&mergegaps=60&format=geocsv")).split("\n")).toEqual([
    "#dataset: GeoCSV 2.0",
    "#delimiter: |",
    "#field_unit: unitless|unitless|unitless|unitless|unitless|hertz|ISO_8601|ISO_8601",
    "#field_type: string|string|string|string|string|float|datetime|datetime",
    "Network|Station|Location|Channel|Quality|SampleRate|Earliest|Latest",
    `XX|A||HSF|D|10.0|${earliest}|${latest}`,
    "",
  ]);
});

test("a POST has a window for each line, and takes back what format=request gave", async () => {
  const body = [
    "merge = overlap",
    "starttime=2024-01-01T00:00:08",
    "NO * * *",
    "XX A -- HSF 2024-01-01T00:00:01 2024-01-01T00:00:03",
    "XX A -- HSF 2024-01-01T00:00:02 2024-01-01T00:00:04",
    "XX A -- H?F 2024-01-01T00:00:28 *",
  ];
  expect(await fdsn.rows("query", body.join("\r\n"))).toEqual([
    "NO Z 01 HSZ D 10.0 00:08.0 00:09.9",
    "XX A -- HSF D 10.0 00:01.0 00:04.0",
    "XX A -- HSF D 10.0 00:28.0 00:29.9",
  ]);
  const lines = await fdsn.text("query?sta=A&format=request");
  expect(await fdsn.text("query", `format=request\n${lines}`)).toBe(lines);
  const asText = await fetch((await fdsn.ask("extent")).url, { method: "POST", body: lines });
  expect(await asText.text()).toMatch(/ 2 +OPEN\n$/);
});

test.each([
  ["query?sta=NONE", undefined, 204, /^$/],
  ["query?sta=NONE&nodata=404", undefined, 404, /^Error 404: Not Found\n\nNo data/],
  ["query?stn=A", undefined, 400, /no parameter "stn"/],
  ["query?sta=A&station=B", undefined, 400, /station is given twice/],
  ["query?start=yesterday", undefined, 400, /starttime cannot be "yesterday"/],
  ["query?start=2024-02-01&end=2024-01-01", undefined, 400, /is after endtime/],
  ["query?merge=all", undefined, 400, /merge cannot be "all"/],
  ["query?mergegaps=-1", undefined, 400, /mergegaps cannot be/],
  ["query?limit=1.5", undefined, 400, /limit cannot be/],
  ["query?orderby=timespancount", undefined, 400, /orderby cannot be/],
  ["extent?mergegaps=1", undefined, 400, /extent has no parameter "mergegaps"/],
  ["query", "", 400, /lines of NET STA LOC CHA/],
  ["query", "format=json\nXX A HSF", 400, /Line 2/],
  ["query?format=json", "* * * *", 400, /in its body/],
  ["query", "* * * *\n".repeat(1001), 413, /1,000 lines/],
])("refusal %#: %s", async (path, body, status, expected) => {
  const response = await fdsn.ask(path, body);
  expect(response.status).toBe(status);
  expect(await response.text()).toMatch(expected);
});

test("version, and a WADL whose every option is accepted", async () => {
  expect(await fdsn.text("version")).toMatch(/^1\.0\.\d+$/);
  const isArray = (name: string) => name === "option";
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", isArray });
  const { resource } = parser.parse(await fdsn.text("application.wadl")).application.resources;
  expect(resource).toMatchObject(
    ["query", "extent", "version", "application.wadl"].map((path) => ({ path })),
  );
  for (const { path, method } of resource.slice(0, 2)) {
    for (const { name, option = [] } of method[0].request.param) {
      for (const { value } of option) {
        expect((await fdsn.ask(`${path}?${name}=${value}`)).status).toBe(200);
      }
    }
  }
});

test("stations that share a patch are listed only where the index proves them", async () => {
  const folder = scratchFolder();
  const files = { run: ["A009", "A010", "A011"], holes: ["B1", "B3", "B7"], one: ["C"] };
  const paths = Object.entries(files).map(([name, [station]]) => {
    writeFileSync(join(folder, name), seedV2Record({ station, channel: "HSZ" }));
    return join(folder, name);
  });
  // DASCore and the first release give a miniSEED file's stations one patch.
  const scanned = jsonLines((await spoolhouse(["scan", ...paths])).stdout).map((record, at) => {
    const stations = Object.values(files)[at]!;
    const station = { ...record.coords.station, count: stations.length, max: stations.at(-1) };
    const attrs = { ...record.attrs, station: stations.length === 1 ? stations[0] : null };
    return { ...record, attrs, coords: { ...record.coords, station } };
  });
  const { rows } = await service(await indexOf(scanned), { defaultCodes: "YY.NONE.99.ZZZ" });
  expect(await rows("query")).toEqual(
    ["A009", "A010", "A011", "B1", "B7", "C"].map(
      (station) => `XX ${station} -- HSZ D 100.0 00:00.0 00:00.990000Z`,
    ),
  );
  expect(await rows("query?sta=A010")).toHaveLength(1);
});

test("default codes fill what a patch lacks, odd codes stay one field, and 30 kHz joins", async () => {
  const bare = [0, 1].map((i) => patch("x", i, i + 1, { attrs: {} }, 30_000));
  const catalog = await indexOf([...bare, patch("=a b|c\n", 0, 1)]);
  const { rows } = await service(catalog, { defaultCodes: "NO.FOX.00.HSZ" });
  expect(await rows("query")).toEqual([
    "NO %3Da%20b%7Cc%0A 00 HSZ D 10.0 00:00.0 00:00.9",
    "NO FOX 00 HSZ D 30000.0 00:00.0 00:01.999966Z",
  ]);
});

test("wildcards match whole codes, and many of them cannot stall the server", () => {
  const matching = (list: string) =>
    ["", "A", "AB", "ABAB", "A.1", "A-1"].filter(codeMatcher(list));
  expect(matching("A*B")).toEqual(["AB", "ABAB"]);
  expect(matching("*B*B")).toEqual(["ABAB"]);
  expect(matching("?,--")).toEqual(["", "A"]);
  expect(matching("*.*1,?-*")).toEqual(["A.1", "A-1"]);
  expect(codeMatcher(`${"*a".repeat(40)}*b`)("a".repeat(200))).toBe(false);
});
