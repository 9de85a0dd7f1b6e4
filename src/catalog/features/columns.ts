/** Features that only add columns. A reader stops at a column that it does not know. */
import type { Feature } from "./feature.js";

export const arrayAddresses: Feature = { neededTo: "read", columns: ["array_address"] };

export const fingerprints: Feature = { neededTo: "read", columns: ["fingerprint", "former_batch"] };

export const scannerVersions: Feature = {
  neededTo: "read",
  columns: ["scanner", "scanner_version"],
};

export const keptCorrections: Feature = { neededTo: "read", columns: ["kept_corrections"] };
