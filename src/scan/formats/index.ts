import type { FileScanner, FolderScanner } from "../scanner.js";

/** Every built-in file format, in the order to try them: strong signatures first. */
export async function loadFileScanners(): Promise<FileScanner[]> {
  const { loadHdf5Scanner } = await import("./hdf5.js");
  return [await loadHdf5Scanner()];
}

export const FOLDER_SCANNERS: FolderScanner[] = [];
