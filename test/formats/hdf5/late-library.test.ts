import { expect, test } from "vitest";
import { scanFiles } from "../../../src/index.js";
import { writeProdml } from "../../fixtures/hdf5/prodml.js";
import { terra15 } from "../../fixtures/hdf5/vendors.js";
import { collect } from "../../support/records.js";
import { fileOf, patchOf, written } from "./scan.js";

test("a worker's first chunked file is scanned as well as those around it", async () => {
  const plain = written((path) => writeProdml(path, {}));
  const files = [plain, fileOf(terra15()), fileOf(terra15("velocity"))];
  const records = await collect(scanFiles(files, { workers: 1 }));
  expect(records).toMatchObject(files.map((file) => patchOf(file)));
});
