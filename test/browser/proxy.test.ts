/** The page behind a reverse proxy, which has a name of its own and serves it under a prefix. */
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { indexOf, patch, served } from "../serve/server.js";
import { button, chosenGap, command, count, open, shows, submit } from "./page.js";

const NAME = "das.example.org";

/** The name goes only in the `Host` header. Both ends are on loopback. */
async function proxyTo(target: string): Promise<string> {
  const proxy = createServer(({ url = "", headers }, response) => {
    if (!url.startsWith("/norfox/")) return response.writeHead(404).end();
    const options = { headers: { ...headers, host: NAME } };
    request(target + url.slice("/norfox".length), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    )
      .on("error", () => response.writeHead(502).end())
      .end();
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/norfox/`;
}

test("the page works behind a proxy that --allow-host names, and hides the index's place", async () => {
  const catalog = await indexOf([patch("A", 0, 10), patch("A", 20, 30)]);
  const refused = await fetch(await proxyTo((await served(catalog)).url));
  expect([refused.status, await refused.text()]).toEqual([
    403,
    expect.stringContaining("--allow-host"),
  ]);

  const url = await proxyTo((await served(catalog, { allowedHosts: [NAME], token: "s3cret" })).url);
  const page = await open(url);
  await submit(page, "Token", "s3cret");
  await shows(count(page), "2 patches");
  await button(page, "Next gap").click();
  await shows(chosenGap(page), "Gap 1 of 1: 10s");
  expect(page.url()).toContain(`${url}?start=`);
  await shows(command(page), "spoolhouse select INDEX time=");
  expect(await page.content()).not.toContain(catalog.store.location);
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
  expect(await file.failure()).toBeNull();
});
