import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { CLI } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";

function limitedTo(gibibytes: number, ...args: string[]) {
  const script = `ulimit -v ${gibibytes * 2 ** 20} && exec "$@"`;
  return spawnSync("sh", ["-c", script, "sh", process.execPath, CLI, ...args], {
    encoding: "utf8",
  });
}

const onLinux = test.runIf(process.platform === "linux");

onLinux.each([8, 2])("update works in %d GiB of address space", async (gibibytes) => {
  const archive = scratchFolder();
  await writeProdml(join(archive, "a.h5"));
  const { status, stdout, stderr } = limitedTo(gibibytes, "update", archive, "--workers", "64");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toContain("1 scanned");
});

onLinux("a command that was started again keeps its exit status", () => {
  expect(limitedTo(8, "select").status).toBe(2);
});

onLinux("too little address space is named", () => {
  const { status, stderr } = limitedTo(1.25, "update", scratchFolder());
  expect(status).toBe(1);
  expect(stderr).toMatch(/needs 1.5 GiB.*Raise `ulimit -v` to 1572864/);
});
