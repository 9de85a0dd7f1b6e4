/** Finds in one file the things that a layout names. */
import { Hdf5File } from "../../hdf5/file.js";
import type { SlabReader } from "../../hdf5/library.js";
import { type Group, rootGroup } from "../../hdf5/node.js";
import type { Attr } from "../../model/record.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { formatTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { barePatch } from "../common/bare-array.js";
import { variablePatch } from "../matlab/scan.js";
import type { Variable, Workspace } from "../matlab/variable.js";
import { readVersion5 } from "../matlab/version-5.js";
import { readVersion73 } from "../matlab/version-7-3.js";
import { valueReader } from "./patterns.js";
import type { Layout, Place } from "./schema.js";

export type Scalar = string | number | bigint | boolean;

function lacking(kind: string, name: string, others: string[]): Error {
  const listed = others.length > 0 ? `, only ${others.slice(0, 12).map(quoted).join(", ")}` : "";
  return new Error(`the file has no ${kind} ${quoted(name)}${listed}`);
}

export class Contents {
  #hdf5Root?: Group;
  #matlabWorkspace?: Workspace;

  constructor(
    readonly layout: Layout,
    readonly file: SourceFile,
    /** From the archive's root. */
    readonly path: string,
    private readonly library: SlabReader,
  ) {}

  /** The dataset or the variable, as a patch with nothing but its samples. */
  bareSource({ dataset, variable }: Place): ScannedSource {
    if (variable !== undefined) {
      const patch = variablePatch(variable, this.#variable(variable));
      if (!patch) throw new Error(`${quoted(variable)} does not hold real numbers`);
      return { format: "MAT", version: this.#workspace.version, patches: [patch] };
    }
    const patch = barePatch(this.#dataset(dataset!));
    // Readers have no layout, so they could not find it again.
    if (!patch.array_address) throw new Error(`${dataset} is virtual, or holds no plain numbers`);
    return { format: "HDF5", version: "1", patches: [patch] };
  }

  /** `attrs` are those that the file's format gives. */
  scalar(place: Place, attrs: Record<string, Attr>): Scalar {
    const found = this.#find(place, attrs);
    const first: unknown = Array.isArray(found) ? found[0] : found;
    if (["string", "number", "bigint", "boolean"].includes(typeof first)) return first as Scalar;
    throw new Error("the file has no number or text there");
  }

  numbers({ dataset, variable }: Place): ArrayLike<number | bigint> {
    if (dataset !== undefined) return this.#dataset(dataset).numbers();
    return Array.from(this.#variable(variable!).values(), Number);
  }

  #find({ value, attribute, of, dataset, variable, path }: Place, attrs: Record<string, Attr>) {
    if (dataset !== undefined) return this.#dataset(dataset).at(0);
    if (variable !== undefined) return this.#variable(variable).values()[0];
    if (attribute !== undefined) return this.#attribute(attribute, of, attrs);
    if (path === undefined) return value;
    const text = valueReader(path)(this.path);
    if (text === undefined) throw new Error(`the path does not end like ${quoted(path)}`);
    return text;
  }

  #attribute(name: string, of: string | undefined, attrs: Record<string, Attr>): unknown {
    const own = of === undefined && Object.hasOwn(attrs, name) ? attrs[name] : undefined;
    if (typeof own === "object") return own.kind === "time" ? formatTime(own.value) : own.value;
    if (own !== undefined) return own;
    if (!Hdf5File.open(this.file)) throw lacking("attr", name, Object.keys(attrs));
    const root = this.#root;
    const holders = (of === undefined ? [this.layout.array?.dataset ?? "/", "/"] : [of]).map(
      (path) => root.group(path.replace(/^\//, "")) ?? this.#dataset(path),
    );
    const holder = holders.find((node) => node.hasAttributes(name));
    if (holder) return holder.attribute(name);
    throw lacking("attribute", name, [...new Set(holders.flatMap((node) => node.attributeNames))]);
  }

  #dataset(path: string) {
    const dataset = this.#root.dataset(path.replace(/^\//, ""));
    if (dataset) return dataset;
    const members = [...this.#root.datasets(), ...this.#root.groups()];
    throw lacking(
      "dataset",
      path,
      members.map(({ name }) => name),
    );
  }

  #variable(name: string): Variable {
    const { variables } = this.#workspace;
    if (!variables.has(name)) throw lacking("variable", name, [...variables.keys()]);
    return variables.get(name)!;
  }

  get #root(): Group {
    if (this.#hdf5Root) return this.#hdf5Root;
    const hdf5 = Hdf5File.open(this.file);
    if (!hdf5) throw new Error("the file is not HDF5");
    this.#hdf5Root = rootGroup(hdf5, this.library);
    return this.#hdf5Root;
  }

  get #workspace(): Workspace {
    this.#matlabWorkspace ??=
      readVersion5(this.file) ?? (Hdf5File.open(this.file) && readVersion73(this.#root));
    if (!this.#matlabWorkspace) throw new Error("the file is not a MAT-file of version 5 or 7.3");
    return this.#matlabWorkspace;
  }
}
