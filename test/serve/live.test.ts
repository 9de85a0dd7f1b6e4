/** A server that follows another writer's commits, on a folder or on S3. */
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { openIndex } from "../../src/index.js";
import { scratchLocation } from "../support/stores.js";
import { patch } from "./server.js";

test("all that the page asks is answered as of its commit, until vacuum takes that", async () => {
  const location = scratchLocation();
  const writer = await openIndex(location, { create: true });
  await writer.append([patch("A", 0, 10), patch("A", 20, 30)]);
  const reader = await openIndex(location);
  const server = await reader.serve();
  onTestFinished(async () => {
    await server.close();
    await Promise.all([reader.close(), writer.close()]);
  });
  const get = (path: string) => fetch(`${server.url}/api/v1/${path}`);
  const json = async (path: string) => (await get(path)).json();
  const pinned = async () => {
    const { version, commit_id } = await json("snapshot");
    return `as_of=${version}&commit_id=${commit_id}`;
  };
  const figures = async (pin: string) => ({
    patches: (await json(`totals?${pin}`)).patches,
    count: (await json(`count?${pin}`)).count,
    rows: (await json(`patches?${pin}`)).rows.length,
    downloaded: parse(await (await get(`patches?${pin}&format=csv`)).text()).length - 1,
    gaps: (await json(`gap?${pin}`)).gaps,
    fraction: (await json(`timeline?${pin}`)).lanes[0].fraction,
    last: (await json(`status?${pin}`)).rows[0].last_sample.slice(17, 21),
  });
  const all = (count: number) => ({ patches: count, count, rows: count, downloaded: count });

  const first = await pinned();
  await writer.append([patch("A", 10, 20), patch("A", 30, 40)]);
  expect(await figures(first)).toEqual({ ...all(2), gaps: 1, fraction: 2 / 3, last: "29.9" });
  await writer.compact({ full: true });
  await writer.vacuum({ keep: "0s" });
  expect(await figures(await pinned())).toEqual({ ...all(4), gaps: 0, fraction: 1, last: "39.9" });
  expect((await get(`count?${first}`)).status).toBe(409);
});
