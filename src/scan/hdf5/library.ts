import type { ready } from "h5wasm";
import { messageOf } from "../../errors.js";
import type { SourceFile } from "../scanner.js";

export type H5Module = Awaited<typeof ready>;

/** A file that the HDF5 library has open. */
export interface OpenFile {
  readonly h5: H5Module;
  readonly id: bigint;
  /** Bytes that the library is given in place of the file's, when it reads at these addresses. */
  readonly overlays: Map<number, Uint8Array>;
}

/** The little that we use of Emscripten's in-memory file system. */
interface MemoryFileSystem {
  streams: ({ fd: number } | null)[];
  create(path: string): { usedBytes: number; stream_ops: object };
  close(stream: object): void;
}

const SIGNATURE = Buffer.from("\x89HDF\r\n\x1a\n", "latin1");
/** A user block may come first. Looking past the first 64 KiB would cost requests on S3. */
const SIGNATURE_OFFSETS = [0, 512, 1024, 2048, 4096, 8192, 16384, 32768];
const MOUNT_PATH = "/source";
const STANDARD_STREAMS = 3;

/** Where the HDF5 content starts, from which its addresses count. Undefined for other files. */
export function signatureOffset(file: SourceFile): number | undefined {
  return SIGNATURE_OFFSETS.find(
    (offset) =>
      offset + SIGNATURE.length <= file.size &&
      SIGNATURE.equals(file.read(offset, SIGNATURE.length)),
  );
}

/**
 * A private instance of the HDF5 library. Its file system is in memory and holds only the file
 * being scanned, so external links, external storage and filter plugins can reach nothing else.
 */
export class Hdf5Library {
  readonly #h5: H5Module;
  readonly #fs: MemoryFileSystem;
  readonly #mount: ReturnType<MemoryFileSystem["create"]>;
  readonly #freshMemory: Uint8Array;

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

  /** Calls `work` with the file open. `base` is its `signatureOffset`. */
  withFile<T>(file: SourceFile, base: number, work: (open: OpenFile) => T): T {
    const h5 = this.#h5;
    const overlays = new Map<number, Uint8Array>();
    this.#mount.usedBytes = file.size;
    this.#mount.stream_ops = {
      ...this.#mount.stream_ops,
      read(_stream: unknown, heap: Int8Array, pointer: number, length: number, offset: number) {
        const available = Math.min(length, file.size - offset);
        if (available <= 0) return 0;
        const bytes = overlays.get(offset - base) ?? file.read(offset, available);
        heap.set(bytes.subarray(0, available), pointer);
        return Math.min(bytes.length, available);
      },
    };
    try {
      return keepingStack(h5, () => {
        const id = h5.open(MOUNT_PATH, h5.H5F_ACC_RDONLY, false, -1, -1);
        const result = work({ h5, id, overlays });
        h5.close_file(id);
        // The library would take the next file for one that it still had open.
        if (this.#openStreams().length > 0) this.#reset();
        return result;
      });
    } catch (error) {
      this.#reset();
      throw readable(error);
    }
  }

  /** A throw skips the C code's clean-up, so forget everything that it has done. */
  #reset(): void {
    for (const stream of this.#openStreams()) this.#fs.close(stream);
    this.#h5.HEAPU8.set(this.#freshMemory);
  }

  #openStreams() {
    return this.#fs.streams.slice(STANDARD_STREAMS).filter((stream) => stream !== null);
  }
}

/**
 * A throw also strands the C frames on their stack, until it overflows. Only `ccall` can put the
 * stack pointer back: it does so after calling a module's function with a text argument.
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

/** The library reports a trace of its calls, of which the last has the cause. */
function readable(error: unknown): unknown {
  const trace = messageOf(error);
  const trapped = error instanceof Error && error.name === "RuntimeError";
  if (trapped) return new Error(`corrupt HDF5 file: ${trace}`);
  if (!trace.startsWith("HDF5-DIAG")) return error;
  const truncated = /truncated file: eof = (\d+).*stored_eof = (\d+)/.exec(trace);
  if (truncated) {
    return new Error(`truncated HDF5 file: it has ${truncated[1]} of ${truncated[2]} bytes`);
  }
  if (trace.includes("already open for write")) {
    return new Error("the HDF5 file is still being written, or its writer never closed it");
  }
  if (/external (raw data )?file/.test(trace)) {
    return new Error("its header refers to another file, which a scan does not open");
  }
  const cause = [...trace.matchAll(/#\d+: .*?\(\): (.*)/g)].at(-1)?.[1];
  return new Error(`unreadable HDF5 file: ${cause ?? "no reason given"}`);
}
