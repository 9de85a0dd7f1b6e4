import { checkRecord } from "../encode/parts.js";
import { messageOf } from "../errors.js";
import { FOLDER_SCANNERS } from "../formats/index.js";
import { type ArrayAddress, bytesNeeded } from "../model/array-address.js";
import type { PatchRecord } from "../model/record.js";
import type { FileScanner, ScannedSource, SourceFile } from "../model/scanner.js";
import { isS3Url } from "../store/store.js";
import { quoted } from "../wording.js";
import { ReadFault } from "./block-cache.js";
import { withLocalFile } from "./local-file.js";
import { type RangeLine, remoteFile } from "./remote-file.js";
import { failure, type Outcome, type Target } from "./target.js";

/** Of the files that were opened, by what an address would give as `file`. */
type Sizes = Map<string | undefined, number>;

export function scanSource(target: Target, scanners: FileScanner[], line: RangeLine): Outcome {
  let fault: ReadFault | undefined;
  const sizes: Sizes = new Map();
  // A scanner may catch the error of a failed read, or report it as corruption, so it is noted here.
  function watched(file: SourceFile): SourceFile {
    sizes.set(target.members && file.name, file.size);
    function read(offset: number, length: number): Uint8Array {
      try {
        return file.read(offset, length);
      } catch (error) {
        if (error instanceof ReadFault) fault = error;
        throw error;
      }
    }
    return { name: file.name, size: file.size, localPath: file.localPath, read };
  }
  let outcome: Outcome;
  try {
    outcome = outcomeOf(offer(target, scanners, line, watched), sizes);
  } catch (error) {
    if (error instanceof ReadFault) fault = error;
    outcome = failure(messageOf(error));
  }
  return fault ? { status: "unreadable", reason: fault.message } : outcome;
}

function offer(
  { location, size, members }: Target,
  scanners: FileScanner[],
  line: RangeLine,
  watched: (file: SourceFile) => SourceFile,
): ScannedSource | undefined {
  if (!members) {
    const scan = (file: SourceFile) => firstClaim(scanners, watched(file));
    return isS3Url(location)
      ? scan(remoteFile(line, location, size))
      : withLocalFile(location, scan);
  }
  if (members.length === 0) throw new ReadFault("it changed while it was read");
  const sizes = new Map(members.map((member) => [member.name, member.size]));
  function open(name: string): SourceFile {
    const size = sizes.get(name);
    if (size === undefined) throw new Error(`it holds no file ${quoted(name)}`);
    const path = `${location}/${name}`;
    return watched(isS3Url(path) ? remoteFile(line, path, size) : unopenedFile(path, name, size));
  }
  const suited = FOLDER_SCANNERS.filter((scanner) => sizes.has(scanner.marker));
  return firstClaim(
    suited.map((scanner) => scanner.scan),
    { files: [...sizes.keys()].sort(), open },
  );
}

/** Open only while it is read, since a folder may have more files than a process may hold open. */
function unopenedFile(localPath: string, name: string, size: number): SourceFile {
  const read = (offset: number, length: number) =>
    withLocalFile(localPath, (file) => file.read(offset, length));
  return { name, size, read, localPath };
}

function firstClaim<Input>(
  scanners: ((input: Input) => ScannedSource | undefined)[],
  input: Input,
): ScannedSource | undefined {
  for (const scan of scanners) {
    const source = scan(input);
    if (source) return source;
  }
  return undefined;
}

/** Throws for what the encoder would refuse, so that one source fails and not its whole batch. */
function outcomeOf(source: ScannedSource | undefined, sizes: Sizes): Outcome {
  if (!source) return { status: "unknown", reason: "it is of no known format" };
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
