import { link, mkdir, open, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { FolderStore } from "../../src/store/folder.js";
import { WriteRefused } from "../../src/store/store.js";
import { keysOf } from "../catalog/watched-store.js";
import { scratchFolder } from "../support/scratch.js";

// The real calls, except where a test makes one fail as another file system would.
vi.mock("node:fs/promises", { spy: true });
beforeEach(() => void vi.clearAllMocks());

const systemError = (code: string) => Object.assign(new Error(code), { code });
const CONTENT = Buffer.from("content");

test.each([
  ["link", "EPERM", /no hard links.*--index/],
  ["link", "ENOTSUP", /no hard links.*--index/],
  ["link", "ENOSPC", /Free some space/],
  ["writeFile", "ENOSPC", /Free some space/],
  ["mkdir", "EROFS", /write access.*--index/],
  ["writeFile", "EACCES", /write access.*--index/],
] as const)("%s failing with %s is a refusal that leaves nothing", async (call, code, advice) => {
  const store = new FolderStore(scratchFolder());
  vi.mocked({ link, mkdir, writeFile }[call]).mockRejectedValueOnce(systemError(code));
  const error = await store.create("log/0", CONTENT).catch((error) => error);
  expect(error).toBeInstanceOf(WriteRefused);
  expect(error.message).toMatch(advice);
  expect(await keysOf(store)).toEqual([]);
});

test("a link that fails unclearly, as on NFS, is not a refusal", async () => {
  vi.mocked(link).mockRejectedValueOnce(systemError("EIO"));
  const error = await new FolderStore(scratchFolder()).create("a", CONTENT).catch((error) => error);
  expect(error).toMatchObject({ code: "unavailable" });
  expect(error).not.toBeInstanceOf(WriteRefused);
});

test("a file is flushed before it is linked, and its folder is opened to be synced after", async () => {
  const store = new FolderStore(scratchFolder());
  await store.create("log/0", CONTENT);
  const [written, linked, opened] = [writeFile, link, open].map((call) => vi.mocked(call).mock);
  expect(written!.lastCall![2]).toMatchObject({ flush: true });
  expect(opened!.lastCall).toEqual([join(store.location, "log")]);
  const order = [written, linked, opened].map((mock) => mock!.invocationCallOrder.at(-1)!);
  expect(order).toEqual(order.toSorted((a, b) => a - b));
});

test("a listing skips the folders that lie wholly before its start", async () => {
  const store = new FolderStore(scratchFolder());
  for (const key of ["log/0/a", "log/1/a", "log/1/b"]) await store.create(key, CONTENT);
  for await (const { key } of store.list("log/", { after: "log/1/a" })) expect(key).toBe("log/1/b");
  const read = vi.mocked(readdir).mock.calls.map(([folder]) => folder);
  expect(read).toEqual([join(store.location, "log/"), join(store.location, "log/1/")]);
});

test("a folder that cannot be read is an error, not an empty one", async () => {
  vi.mocked(readdir).mockRejectedValueOnce(systemError("EACCES"));
  await expect(keysOf(new FolderStore(scratchFolder()))).rejects.toThrow(/Cannot read/);
});
