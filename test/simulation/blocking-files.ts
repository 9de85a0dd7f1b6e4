/**
 * Has the folder store's calls run on the main thread. They reach the same file system, but a
 * schedule makes thousands, and handing each to another thread costs more than the call.
 */
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const NAMES = [
  "link",
  "mkdir",
  "readdir",
  "readFile",
  "rename",
  "rm",
  "rmdir",
  "stat",
  "writeFile",
];

for (const name of NAMES) fs.promises[name] = async (...args) => fs[`${name}Sync`](...args);

fs.promises.open = async (path, flags = "r") => {
  const file = fs.openSync(path, flags);
  return {
    stat: async (options) => fs.fstatSync(file, options),
    readFile: async () => fs.readFileSync(file),
    sync: async () => fs.fsyncSync(file),
    close: async () => fs.closeSync(file),
  } as never;
};

syncBuiltinESMExports();
