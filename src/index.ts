export { type Index, openIndex } from "./api/index.js";
export { SpoolhouseError } from "./errors.js";
