import { basename } from "node:path";
import { checkRecord } from "../encode/parts.js";
import { messageOf } from "../errors.js";
import { FOLDER_SCANNERS } from "../formats/index.js";
import { SCANNER_VERSIONS } from "../formats/versions.js";
import { type ArrayAddress, bytesNeeded } from "../model/array-address.js";
import { digestOfTimes, type Span, timesIn } from "../model/fingerprint.js";
import type { PatchRecord } from "../model/record.js";
import type { FileScanner, ScannedSource, SourceFile } from "../model/scanner.js";
import { locationIn } from "../sources/locations.js";
import { isRemote } from "../store/store.js";
import { quoted } from "../wording.js";
import { type OpenFile, ReadFault } from "./block-cache.js";
import { fingerprintInFolder, fingerprintOfFile, fits } from "./fingerprints.js";
import { withLocalFile } from "./local-file.js";
import { CHANGED, type RangeLine, remoteFile } from "./remote-file.js";
import { failure, type Outcome, type Target } from "./target.js";
import { appearanceOf } from "./unknown-files.js";

/** Only a user's own scanner has a name. */
export interface NamedScanner {
  scan: FileScanner;
  name?: string;
}

/** Of the files that were opened, by what an address would give as `file`. */
type Sizes = Map<string | undefined, number>;

/** Gives a file as a scanner is to see it, and adds what the scanner reads to `reads`. */
type Watch = (file: OpenFile, reads?: Span[]) => SourceFile;

const UNKNOWN = { status: "unknown", reason: "it is of no known format" } as const;

export function scanSource(target: Target, scanners: NamedScanner[], line: RangeLine): Outcome {
  let fault: ReadFault | undefined;
  // A scanner may catch the error of a failed read, or report it as corruption, so it is noted here.
  const watch: Watch = (file, reads) => {
    function read(offset: number, length: number): Uint8Array {
      try {
        const bytes = file.read(offset, length);
        reads?.push({ offset, length });
        return bytes;
      } catch (error) {
        if (error instanceof ReadFault) fault = error;
        throw error;
      }
    }
    return { name: file.name, size: file.size, localPath: file.localPath, read };
  };
  let outcome: Outcome;
  try {
    const { location, size } = target;
    const scan = (file: OpenFile) => scanFile(file, target, scanners, watch);
    if (target.folderFiles) outcome = scanFolder(target, line, watch);
    else if (isRemote(location)) outcome = scan(remoteFile(line, location, size));
    else outcome = withLocalFile(location, scan);
  } catch (error) {
    if (error instanceof ReadFault) fault = error;
    // The reason is stored, and an index may be published, so it must hold no local path.
    outcome = failure(messageOf(error).replaceAll(target.location, basename(target.location)));
  }
  return fault ? { status: "unreadable", reason: fault.message } : outcome;
}

function scanFile(file: OpenFile, target: Target, scanners: NamedScanner[], watch: Watch): Outcome {
  const known = target.fingerprint;
  // Where the fingerprint has a digest of the times, only a scan can check that.
  if (target.mayBeCopy && file.size === target.size && !timesIn(known) && fits(file, known)) {
    return { status: "unchanged" };
  }
  const reads: Span[] = [];
  const watched = watch(file, reads);
  for (const { scan, name } of scanners) {
    // What another format's scanner looked at says nothing about this file.
    reads.length = 0;
    const source = scan(watched);
    if (!source) continue;
    const outcome = outcomeOf(source, new Map([[undefined, file.size]]));
    const patches = outcome.records.length;
    const isRescanned = name === undefined && isTimedByRescan(source, target);
    const times = isRescanned ? () => digestOfTimes(source.patches) : undefined;
    const fingerprint = fingerprintOfFile(file, { reads, patches, times, known });
    // A file that is being written keeps the rule of size and mtime, until its next scan.
    if (file.size === target.size && !file.hasChanged?.()) {
      for (const record of outcome.records) record.fingerprint = fingerprint;
    }
    return { ...outcome, scanner: name };
  }
  return { ...UNKNOWN, appearance: appearanceOf(watched) };
}

/** A reader has no layouts, and miniSEED's decoder checks the times of the records that it reads. */
const isTimedByRescan = ({ format }: ScannedSource, { described }: Target): boolean =>
  format !== "MSEED" &&
  Object.hasOwn(SCANNER_VERSIONS, format) &&
  !(described?.layout.time ?? described?.layout.array);

function scanFolder(
  { location, folderFiles = [] }: Target,
  line: RangeLine,
  watch: Watch,
): Outcome {
  if (folderFiles.length === 0) throw new ReadFault(CHANGED);
  const sizes = new Map(folderFiles.map((folderFile) => [folderFile.name, folderFile.size]));
  function open(name: string): OpenFile {
    const size = sizes.get(name);
    if (size === undefined) throw new Error(`it holds no file ${quoted(name)}`);
    const path = locationIn(location, name);
    return isRemote(path) ? remoteFile(line, path, size) : unopenedFile(path, name, size);
  }
  const files = [...sizes.keys()].sort();
  for (const { marker: markerName, scan } of FOLDER_SCANNERS) {
    if (!sizes.has(markerName)) continue;
    const marker = readOnce(open(markerName));
    const source = scan({
      files,
      open: (name) => watch(name === markerName ? marker : open(name)),
    });
    if (!source) continue;
    const outcome = outcomeOf(source, sizes);
    for (const record of outcome.records) {
      const name = record.array_address?.file ?? record.source_patch_id ?? "";
      if (sizes.has(name)) record.fingerprint = fingerprintInFolder(open(name), marker);
    }
    return outcome;
  }
  return UNKNOWN;
}

/** Every patch's fingerprint covers the same spans of the marker. */
function readOnce(marker: OpenFile): OpenFile {
  let bytes: Uint8Array[] | undefined;
  return { ...marker, readSpans: (spans) => (bytes ??= marker.readSpans(spans)) };
}

/** Open only while it is read, since a folder may have more files than a process may hold open. */
function unopenedFile(localPath: string, name: string, size: number): OpenFile {
  return {
    name,
    size,
    localPath,
    read: (offset, length) => withLocalFile(localPath, (file) => file.read(offset, length)),
    readSpans: (spans) => withLocalFile(localPath, (file) => file.readSpans(spans)),
  };
}

/** Throws for what the encoder would refuse, so that one source fails and not its whole batch. */
function outcomeOf(source: ScannedSource, sizes: Sizes): Extract<Outcome, { records: unknown }> {
  if (!Array.isArray(source.patches)) {
    throw new Error("a scanner must return {format, version, patches}, and must not be async");
  }
  const { format: source_format, version: format_version } = source;
  if (source.patches.length === 0) {
    const record = { source_format, format_version, source_status: "empty" } as const;
    checkRecord({ source_path: "source", ...record });
    return { status: "empty", records: [record] };
  }
  const ids = new Set<string>();
  const records = source.patches.map((patch, at) => {
    const { dims, shape, array_address, attrs, coords } = patch;
    const source_patch_id = patch.source_patch_id ?? String(at);
    if (ids.has(source_patch_id)) {
      throw new Error(`two of its patches have the id ${quoted(source_patch_id)}`);
    }
    ids.add(source_patch_id);
    const record: Omit<PatchRecord, "source_path"> = {
      source_format,
      format_version,
      source_patch_id,
      dims,
      shape,
      attrs,
      coords,
    };
    if (array_address) record.array_address = array_address;
    checkRecord(Object.assign({ source_path: "source" }, record));
    if (array_address) checkInSource(array_address, { source_patch_id, dims, shape }, sizes);
    return record;
  });
  return { status: "scanned", records };
}

function checkInSource(
  address: ArrayAddress,
  patch: Parameters<typeof bytesNeeded>[1],
  sizes: Sizes,
): void {
  const size = sizes.get(address.file ?? undefined);
  if (size !== undefined && bytesNeeded(address, patch) <= size) return;
  const fault =
    size === undefined
      ? "names a file that is not in the source"
      : "reaches past the end of the file";
  throw new Error(`patch ${patch.source_patch_id}: array_address: ${fault}`);
}
