/** The values that options accept. This loads quickly, since `--help` lists them. */
export type { Period } from "../sessions/coverage/bins.js";
export { TABLE_FORMATS, type TableFormat } from "../tables/formats.js";
