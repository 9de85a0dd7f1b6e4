import type { Binner } from "../overview/binner.js";
import type { Waterfall, WaterfallOptions, Zoom } from "../overview/pictures/waterfall.js";
import { archiveRootOf, sourceAccess } from "../read/paths.js";
import { resolveQuery } from "../read/pin-query.js";
import type { Index } from "./index.js";
import { Selection } from "./selection.js";

/** A waterfall as a PNG file, with axes and a colour bar. */
export async function waterfallPng(waterfall: Waterfall): Promise<Uint8Array> {
  return (await import("../overview/png.js")).waterfallPng(waterfall);
}

/** @internal Draws for a server: only from files under its roots, and with threads that outlast each request. */
export class Painter {
  readonly #binner: Binner;

  private constructor(binner: Binner) {
    this.#binner = binner;
  }

  /** With no roots, it reads under the archive. It may always read an overview that is in the index. */
  static async open(index: Index, roots: readonly string[]): Promise<Painter> {
    const own = (await resolveQuery(Selection.queryOf(index.select()))).perIndex[0]!;
    const { store } = own;
    const allowed = roots.length > 0 ? roots : [archiveRootOf(own) ?? []].flat();
    const { Binner } = await import("../overview/binner.js");
    const access = sourceAccess(store, { requesterPays: store.isRequesterPays });
    return new Painter(
      new Binner({ ...access, roots: [...allowed, `${store.location}/products`] }),
    );
  }

  async draw(selection: Selection, options: WaterfallOptions, zoom: Zoom): Promise<Waterfall> {
    const { drawWaterfall } = await import("../overview/pictures/waterfall.js");
    return drawWaterfall(Selection.queryOf(selection), options, { ...zoom, binner: this.#binner });
  }

  close(): Promise<void> {
    return this.#binner.close();
  }
}
