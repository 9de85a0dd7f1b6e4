/** The column `array_address`. A reader stops at a column that it does not know, so readers need it. */
import type { PartSummary } from "../../encode/summary.js";
import type { Feature } from "./feature.js";

export const arrayAddresses: Feature = { neededTo: "read" };

export const holdsAddresses = ({ columns }: PartSummary): boolean =>
  columns.some(({ name }) => name === "array_address");
