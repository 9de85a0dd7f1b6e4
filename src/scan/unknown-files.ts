/** What files of no known format seem to be, so that the user knows what kind of layout they need. */
import { posix } from "node:path";
import { covers } from "../formats/layouts/patterns.js";
import { SHIPPED_LAYOUTS } from "../formats/layouts/shipped.js";
import { bytesUpTo } from "../model/bytes.js";
import type { SourceFile } from "../model/scanner.js";
import { counted } from "../wording.js";

const OPENING_BYTES = 512;

/** Kinds of file that no layout can describe, each with the text that it starts with. */
const UNREADABLE = {
  "a Git LFS pointer, whose data has not been fetched": "version https://git-lfs",
  "a web page, perhaps from a download that failed": "<!doctype html",
  "a zip file, which must be unpacked first": "pk\x03\x04",
  "compressed with gzip, and must be unpacked first": "\x1f\x8b",
};
const OPENINGS = {
  ...UNREADABLE,
  "HDF5, with a tree that no format here has": "\x89hdf",
  "a MATLAB file with no matrix": "matlab",
  "classic NetCDF": "cdf",
  "TDMS from an instrument other than Silixa's": "tdsm",
};

export function appearanceOf(file: SourceFile): string {
  const opening = bytesUpTo(file, 0, OPENING_BYTES);
  const text = opening.toString("latin1").toLowerCase();
  const known = Object.entries(OPENINGS).find(([, start]) => text.startsWith(start));
  if (known) return known[0];
  if (opening.length === 0) return "empty";
  return opening.every((byte) => byte > 8)
    ? "text"
    : "binary, with no header that says what it holds";
}

/** The shipped layout for a file of this name that cannot be read, or dated, without one. */
export function adviceFor(path: string): string {
  const shipped = SHIPPED_LAYOUTS.find((layout) => layout.array && covers(layout)(path));
  return shipped
    ? `Its name is like those of the dataset that \`--layout ${shipped.name}\` describes.`
    : "A layout can describe such files: see `spoolhouse layouts`, and docs/layouts.md.";
}

/** Counts them by appearance and extension, to tell of the commonest kind. */
export class UnknownFiles {
  readonly #kinds = new Map<string, { path: string; appearance: string; count: number }>();
  #count = 0;

  add(path: string, appearance = "a folder"): void {
    // Some archives end each name with its number or its time.
    const extension = posix.extname(path).toLowerCase();
    const key = `${appearance} ${extension.replace(/\d{3,}/g, "")}`;
    const kind = this.#kinds.get(key) ?? { path, appearance, count: 0 };
    this.#kinds.set(key, kind);
    kind.count++;
    this.#count++;
  }

  /** Only if they are most of the sources. */
  warning(sources: number) {
    if (this.#count * 2 <= sources) return undefined;
    const { path, appearance, count } = [...this.#kinds.values()].reduce((a, b) =>
      b.count > a.count ? b : a,
    );
    const others = count > 1 ? `, like ${counted(count - 1, "other")},` : "";
    const advice = appearance in UNREADABLE ? "" : ` ${adviceFor(path)}`;
    const message = `most of the files are of no known format. ${path}${others} seems to be ${appearance}.${advice}`;
    return { topic: "unknown-formats", path, message };
  }
}
