import { Hdf5Library, type SlabReader } from "./library.js";

/**
 * h5wasm takes as long to load as a thousand headers take to scan, and most files never need it.
 * Scans are synchronous and loading is not, so the first scan that needs it fails, and runs again.
 */
export class LateLibrary implements SlabReader {
  #library: Hdf5Library | undefined;
  #isWanted = false;

  read(...request: Parameters<SlabReader["read"]>): ReturnType<SlabReader["read"]> {
    if (this.#library && !this.#library.isSpent) return this.#library.read(...request);
    this.#isWanted = true;
    throw new Error("h5wasm is not loaded yet");
  }

  async serve<T>(work: () => T): Promise<T> {
    try {
      const outcome = work();
      if (!this.#isWanted) return outcome;
    } catch (error) {
      if (!this.#isWanted) throw error;
    }
    this.#library = await Hdf5Library.load();
    try {
      return work();
    } finally {
      this.#isWanted = false;
    }
  }
}
