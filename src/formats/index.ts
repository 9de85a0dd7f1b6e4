import type { SlabReader } from "../hdf5/library.js";
import type { FileScanner, FolderScanner } from "../model/scanner.js";
import { xmlBinaryScanner } from "./xml-binary.js";

/** Every built-in file format, in the order to try them: strong signatures first. */
export async function loadFileScanners(library: SlabReader): Promise<FileScanner[]> {
  return Promise.all([
    import("./hdf5.js").then((module) => module.hdf5Scanner(library)),
    import("./tdms/scan.js").then((module) => module.scanTdms),
    import("./sintela/protobuf.js").then((module) => module.scanSintelaProtobuf),
    import("./sintela/binary.js").then((module) => module.scanSintelaBinary),
    import("./npy.js").then((module) => module.scanNpy),
    import("./matlab/scan.js").then((module) => module.scanMatlab5),
    import("./sor.js").then((module) => module.scanSor),
    import("./dascore-pickle/scan.js").then((module) => module.scanDascorePickle),
    import("./dts/scan.js").then((module) => module.scanDts),
    import("./miniseed/scan.js").then((module) => module.scanMiniseed),
    import("./segy/scan.js").then((module) => module.scanSegy),
    import("./febus/g1-text.js").then((module) => module.scanFebusG1Text),
    import("./sentek.js").then((module) => module.scanSentek),
  ]);
}

export const FOLDER_SCANNERS: FolderScanner[] = [xmlBinaryScanner];
