import { Hdf5Library, signatureOffset } from "../hdf5/library.js";
import { Group } from "../hdf5/node.js";
import type { Hdf5Format } from "../hdf5/patch.js";
import type { FileScanner } from "../scanner.js";
import { prodml } from "./prodml.js";

/** The commonest come first, and the loosest signature last. */
const HDF5_FORMATS: Hdf5Format[] = [prodml];

/** One scanner for all the formats built on HDF5, so that a file is opened once. */
export async function loadHdf5Scanner(): Promise<FileScanner> {
  const library = await Hdf5Library.load();
  return (file) => {
    const base = signatureOffset(file);
    if (base === undefined) return undefined;
    return library.withFile(file, base, (open) => {
      const root = new Group(open, "/");
      for (const format of HDF5_FORMATS) {
        const source = format(root);
        if (source) return source;
      }
      return undefined;
    });
  };
}
