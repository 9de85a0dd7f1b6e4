import type { Attr } from "../../model/record.js";

/**
 * The attr `header_conflicts`, to spread among a patch's attrs: the names of the header's fields
 * that the data overruled, as the file spells them. Anything but a name is skipped, so a check can
 * be written `stated !== actual && "NumberOfLoci"`. With no names there is no attr.
 */
export function headerConflicts(...fields: (string | false | undefined)[]): Record<string, Attr> {
  const names = fields.filter(Boolean);
  return names.length > 0 ? { header_conflicts: [...new Set(names)].sort().join(",") } : {};
}
