export { type ReaderOptions, SampleReader, type SampleRequest } from "../samples/reader.js";
export type { StoredPatch } from "../samples/stored-patch.js";
