/** Scans a file as a layout says. See docs/layouts.md. */
import type { SlabReader } from "../../hdf5/library.js";
import type { FileScanner, ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { quoted } from "../../wording.js";
import { attrsOf } from "../common/attrs.js";
import { numberFrom, withDims, withDistances, withTimes } from "./axes.js";
import { inField } from "./check.js";
import { Contents } from "./contents.js";
import { rawSource } from "./raw-block.js";
import type { AttrSource, Layout } from "./schema.js";

export interface CoveredFile {
  file: SourceFile;
  /** From the archive's root. */
  path: string;
  library: SlabReader;
  /** For a layout that only amends a known format. */
  scanners: readonly FileScanner[];
}

/** Throws, naming the field, for a file that does not fit. */
export function scanWithLayout(layout: Layout, covered: CoveredFile): ScannedSource {
  const contents = new Contents(layout, covered.file, covered.path, covered.library);
  const { array, formats, time, distance, attrs = {} } = layout;
  const fitting = <T>(work: () => T) =>
    inField(`it does not fit the layout ${quoted(layout.name)}`, work);
  const source = fitting(() => statedSource(contents)) ?? usualSource(covered);
  return fitting(() => {
    if (!source)
      throw new Error("array: the file is of no known format, so say where its array is");
    const isOther = formats !== undefined && ![formats].flat().includes(source.format);
    if (isOther || source.patches.length === 0) return source;
    let { patches } = source;
    if (array)
      patches = inField("array.dims", () => patches.map((each) => withDims(each, array.dims)));
    if (time) patches = withTimes(patches, time, contents);
    if (distance) patches = patches.map((patch) => withDistances(patch, distance, contents));
    return { ...source, patches: patches.map((patch) => withAttrs(patch, attrs, contents)) };
  });
}

function usualSource({ file, scanners }: CoveredFile): ScannedSource | undefined {
  for (const scan of scanners) {
    const source = scan(file);
    if (source) return source;
  }
  return undefined;
}

function statedSource(contents: Contents): ScannedSource | undefined {
  const { array } = contents.layout;
  if (array?.raw) return inField("array.raw", () => rawSource(contents.file, array.raw!));
  const place = (["dataset", "variable"] as const).find((name) => array?.[name] !== undefined);
  return place && inField(`array.${place}`, () => contents.bareSource(array!));
}

function withAttrs(patch: ScannedPatch, sources: Record<string, AttrSource>, contents: Contents) {
  const values = new Map<string, unknown>(Object.entries(patch.attrs));
  for (const [name, given] of Object.entries(sources)) {
    const source = typeof given === "object" ? given : undefined;
    if (source?.if_missing && values.has(name)) continue;
    const read = () => {
      const found = contents.scalar(source!, patch.attrs);
      return (source!.units ?? source!.scale) === undefined
        ? found
        : numberFrom(found, source!.scale);
    };
    values.set(name, source ? inField(`attrs.${name}`, read) : given);
    if (source?.units || given === null) values.set(`${name}_units`, source?.units);
  }
  return { ...patch, attrs: attrsOf(values) };
}
