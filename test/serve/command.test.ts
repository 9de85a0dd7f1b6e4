import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch, served } from "./server.js";

test.each(["file", "environment"])(
  "serve takes its token from the %s, never prints it, and stops cleanly on SIGTERM",
  async (where) => {
    const { store } = await indexOf([patch("A", 0, 1)]);
    const file = join(scratchFolder(), "token");
    writeFileSync(file, "s3cret\n");
    const args = [CLI, "serve", store.location, "--port", "0", "--max-page-rows", "1"];
    const child =
      where === "file"
        ? spawn(process.execPath, [...args, "--token-file", file])
        : spawn(process.execPath, args, { env: { ...process.env, SPOOLHOUSE_TOKEN: "s3cret" } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const stderr = child.stderr.toArray();
    const announced = String(await once(child.stdout, "data"));
    const url = `${/http:\/\/127\.0\.0\.1:\d+/.exec(announced)![0]}/api/v1/patches`;
    const headers = { authorization: "Bearer s3cret" };
    expect((await fetch(url)).status).toBe(401);
    expect((await fetch(url, { headers })).status).toBe(200);
    expect((await fetch(`${url}?limit=2`, { headers })).status).toBe(400);
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(announced + (await stderr).join("")).not.toContain("s3cret");
  },
);

test("a port in use is a clear message", async () => {
  const catalog = await indexOf();
  const { port } = new URL((await served(catalog)).url);
  const { status, stderr } = await spoolhouse(["serve", catalog.store.location, "--port", port]);
  expect(status).toBe(1);
  expect(stderr).toContain(`port ${port} of 127.0.0.1: another program is using it`);
});
