import { Hdf5Library, type SlabReader } from "./library.js";

/**
 * h5wasm takes as long to load as a thousand headers take to scan, and most files never need it.
 * Scans are synchronous and loading is not, so the first scan that needs it fails, and runs again.
 */
export class LateLibrary implements SlabReader {
  #library: Hdf5Library | undefined;
  #isWanted = false;

  read(...request: Parameters<SlabReader["read"]>): ReturnType<SlabReader["read"]> {
    if (this.#library) return this.#library.read(...request);
    this.#isWanted = true;
    throw new Error("h5wasm is not loaded yet");
  }

  async serve<T>(scan: () => T): Promise<T> {
    const outcome = scan();
    if (!this.#isWanted) return outcome;
    this.#isWanted = false;
    this.#library = await Hdf5Library.load();
    return scan();
  }
}
