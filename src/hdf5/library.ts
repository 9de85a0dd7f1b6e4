import { readFileSync } from "node:fs";
import type { ready } from "h5wasm";
import { messageOf } from "../errors.js";
import type { SourceFile } from "../model/scanner.js";
import { corrupt } from "./cursor.js";
import { countOf } from "./datatype.js";

type H5Module = Awaited<typeof ready>;

/** The part of Emscripten's in-memory file system that is used here. */
interface MemoryFileSystem {
  streams: (object | null)[];
  create(path: string): { usedBytes: number; stream_ops: object };
  close(stream: object): void;
  mkdirTree(path: string): void;
  writeFile(path: string, bytes: Uint8Array): void;
}

/** A block of a dataset: where it starts and how long it is, along each axis. */
export interface Slab {
  start: number[];
  lengths: number[];
}

export type SlabReader = Pick<Hdf5Library, "read">;

const MOUNT_PATH = "/source";
const STANDARD_STREAMS = 3;
const CHUNKS_A_READ = 256;
/** WebAssembly's memory never shrinks, so a large slab is read this many bytes at a time. */
const BYTES_A_READ = 32 * 2 ** 20;

/** The filters that are not built into HDF5, by their registered numbers. */
const PLUGINS: Record<number, string> = {
  307: "bz2",
  32000: "lzf",
  32001: "blosc",
  32004: "lz4",
  32008: "bshuf",
  32013: "zfp",
  32015: "zstd",
  32022: "bitgroom",
  32023: "bitround",
  32026: "blosc2",
};

/**
 * A private instance of h5wasm. Its file system is in memory and holds only the file being read
 * and our filter plugins, so links and external storage can reach nothing else.
 */
export class Hdf5Library {
  readonly #h5: H5Module;
  readonly #fs: MemoryFileSystem;
  readonly #mount: ReturnType<MemoryFileSystem["create"]>;
  readonly #freshMemory: Uint8Array;
  readonly #plugins = new Set<string>();
  /** A reset has wiped the memory of a loaded plugin, so this instance must not be used again. */
  isSpent = false;

  static async load(): Promise<Hdf5Library> {
    // The package's entry point shares one instance with the whole program; its factory does not.
    const factory = await import(new URL("hdf5_util.js", import.meta.resolve("h5wasm")).href);
    return new Hdf5Library(await factory.default({ printErr() {} }));
  }

  private constructor(h5: H5Module) {
    this.#h5 = h5;
    this.#fs = h5.FS as unknown as MemoryFileSystem;
    this.#mount = this.#fs.create(MOUNT_PATH);
    h5.activate_throwing_error_handler();
    this.#freshMemory = h5.HEAPU8.slice();
  }

  /** The little-endian bytes of a slab, or its texts if they vary in length. */
  read(source: SourceFile, path: string, slab: Slab): Buffer | string[] {
    const h5 = this.#h5;
    this.#mount.usedBytes = source.size;
    this.#mount.stream_ops = {
      ...this.#mount.stream_ops,
      read(_stream: unknown, heap: Int8Array, pointer: number, length: number, offset: number) {
        const available = Math.max(0, Math.min(length, source.size - offset));
        if (available > 0) heap.set(source.read(offset, available), pointer);
        return available;
      },
    };
    try {
      return keepingStack(h5, () => {
        const id = h5.open(MOUNT_PATH, h5.H5F_ACC_RDONLY, false, -1, -1);
        for (const filter of h5.get_dataset_filters(id, path)) this.#install(PLUGINS[filter.id]);
        const result = readSlab(h5, id, path, slab);
        h5.close_file(id);
        // All files share one path, so h5wasm would mistake the next for one that is still open.
        if (this.#openStreams().length > 0) this.#reset();
        return result;
      });
    } catch (error) {
      this.#reset();
      throw readable(error, path);
    }
  }

  #install(plugin: string | undefined): void {
    if (!plugin || this.#plugins.has(plugin)) return;
    const [folder, name] = [this.#h5.get_plugin_search_paths()[0]!, `libH5Z${plugin}.so`];
    const bytes = readFileSync(new URL(`plugins/${name}`, import.meta.resolve("h5wasm-plugins")));
    this.#fs.mkdirTree(folder);
    this.#fs.writeFile(`${folder}/${name}`, bytes);
    this.#plugins.add(plugin);
  }

  /** A throw skips the C code's clean-up, so its memory is restored to the state after loading. */
  #reset(): void {
    for (const stream of this.#openStreams()) this.#fs.close(stream);
    this.#h5.HEAPU8.set(this.#freshMemory);
    this.isSpent = this.#plugins.size > 0;
  }

  #openStreams() {
    return this.#fs.streams.slice(STANDARD_STREAMS).filter((stream) => stream !== null);
  }
}

export function storedElsewhere(path: string): Error {
  return new Error(`${path} is stored in another file, which a scan does not open`);
}

function readSlab(h5: H5Module, id: bigint, path: string, slab: Slab) {
  const type = h5.get_dataset_metadata(id, path);
  // The library would make up fill values for the files that it cannot open.
  if (type.virtual_sources?.some(({ file_name }) => file_name !== ".")) throw storedElsewhere(path);
  const { buffer } = new Uint8Array(countOf(slab.lengths) * type.size);
  const along = (values: number[]) => (values.length > 0 ? values.map(BigInt) : null);
  const strides = along(slab.start.map(() => 1));
  let done = 0;
  for (const { start, lengths } of smallSlabs(slab, type.chunks, type.size)) {
    const size = countOf(lengths) * type.size;
    const pointer = h5._malloc(size) >>> 0;
    if (pointer === 0) throw new Error(`there is no memory to read ${path}`);
    // Where nothing was ever written, the library may leave memory as it finds it.
    h5.HEAPU8.fill(0, pointer, pointer + size);
    h5.get_dataset_data(id, path, along(lengths), along(start), strides, BigInt(pointer));
    new Uint8Array(buffer).set(h5.HEAPU8.subarray(pointer, pointer + size), done);
    h5._free(pointer);
    done += size;
  }
  if (!type.vlen) return Buffer.from(buffer);
  return Array.from(new Uint32Array(buffer), (pointer) => {
    const text = h5.UTF8ToString(pointer);
    h5._free(pointer);
    return text;
  });
}

/** Splits a read, since h5wasm needs kilobytes for each chunk and a chunk may hold one value. */
function* smallSlabs(
  { start, lengths }: Slab,
  chunk: number[] | null,
  size: number,
): Iterable<Slab> {
  if (!chunk) return yield { start, lengths };
  const across = countOf(lengths.slice(1).map((length, at) => Math.ceil(length / chunk[at + 1]!)));
  const layerBytes = countOf(lengths.with(0, chunk[0]!)) * size;
  const rows = chunk[0]! * Math.ceil(Math.min(CHUNKS_A_READ / across, BYTES_A_READ / layerBytes));
  const end = start[0]! + lengths[0]!;
  // Each read ends where a chunk does, so that no chunk is unpacked twice.
  for (let from = start[0]!; from < end; ) {
    const to = Math.min(from - (from % chunk[0]!) + rows, end);
    yield { start: start.with(0, from), lengths: lengths.with(0, to - from) };
    from = to;
  }
}

/**
 * A throw leaves C frames on the WebAssembly stack, which would overflow in the end. `ccall` restores
 * the stack pointer after a call with a text argument, so the work is run through such a call.
 */
function keepingStack<T>(h5: H5Module, work: () => T): T {
  let outcome: () => T;
  function _work() {
    try {
      const result = work();
      outcome = () => result;
    } catch (error) {
      outcome = () => {
        throw error;
      };
    }
  }
  Object.assign(h5, { _work }).ccall("work", null, ["string"], [""]);
  return outcome!();
}

/** Reduces h5wasm's trace of calls to its cause. An error from reading the source is kept. */
function readable(error: unknown, path: string): unknown {
  const trapped = !(error instanceof Error) || error.name === "RuntimeError";
  if (trapped) return corrupt(`${path} cannot be read`);
  const trace = messageOf(error);
  if (!trace.startsWith("HDF5-DIAG")) return error;
  const causes = Array.from(trace.matchAll(/#\d+: .*?\(\): (.*)/g), (match) => match[1]!);
  const cause = causes.find((cause) => cause.includes("not registered")) ?? causes.at(-1);
  return new Error(`${path} cannot be read: ${cause}`);
}
