/** Locations are joined and compared with `/` on every system. Windows takes that as well as `\`. */
import { resolve, sep } from "node:path";

export const withSlashes = (path: string): string => path.replaceAll(sep, "/");

export const absolutePath = (path: string): string => withSlashes(resolve(path));
