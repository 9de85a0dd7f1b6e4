import { checkRecord } from "../encode/parts.js";
import { messageOf } from "../errors.js";
import { FOLDER_SCANNERS } from "../formats/index.js";
import { bytesNeeded } from "../model/array-address.js";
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
    return { ...file, read };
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
  const format = { source_format: source.format, format_version: source.version };
  const ids = new Set<string>();
  const records = source.patches.map((patch, at) => {
    const { source_patch_id, dims, shape, array_address, attrs, coords } = patch;
    const id = source_patch_id ?? String(at);
    if (ids.has(id)) throw new Error(`two of its patches have the id ${quoted(id)}`);
    ids.add(id);
    return {
      ...format,
      source_patch_id: id,
      dims,
      shape,
      ...(array_address && { array_address }),
      attrs,
      coords,
    };
  });
  const outcome: Outcome =
    records.length > 0
      ? { status: "scanned", records }
      : { status: "empty", records: [{ ...format, source_status: "empty" }] };
  for (const record of outcome.records) checkRecord({ ...record, source_path: "source" });
  for (const { array_address: address, ...patch } of records) {
    if (!address || bytesNeeded(address, patch) <= (sizes.get(address.file) ?? -1)) continue;
    const fault = sizes.has(address.file)
      ? "reaches past the end of the file"
      : "names a file that is not in the source";
    throw new Error(`patch ${patch.source_patch_id}: array_address: ${fault}`);
  }
  return outcome;
}
