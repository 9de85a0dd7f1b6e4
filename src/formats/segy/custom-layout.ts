/** Revision 2.1 lets a file move the fields of its trace headers. We read only the standard's. */
import { elementsAt, parseXml, textAt, type XmlElement } from "../xml.js";

/** The fields that we read, by the standard's name: the first byte, from 1, and the length. */
type Fields = Record<string, [byte: number, length: number]>;

const STANDARD: Fields = {
  delay: [109, 2],
  nsamps: [115, 2],
  dt: [117, 2],
  year: [157, 2],
  day: [159, 2],
  hour: [161, 2],
  minute: [163, 2],
  second: [165, 2],
  timebase: [167, 2],
  tm_scal: [215, 2],
};
const EXTENSION_1: Fields = { nsamps: [137, 4], nanosecs: [141, 4], dt: [145, 8] };

/** Throws unless the layout leaves those fields where they are, with nothing else on their bytes. */
export function refuseMovedFields(stanza: string): void {
  const xml = stanza.slice(stanza.indexOf("<"), stanza.lastIndexOf(">") + 1);
  const layout = parseXml(xml, "the SEG-Y file's trace header layout");
  checkEntries(layout, STANDARD);
  for (const extension of elementsAt(layout, "extension")) {
    if (textAt(extension, "@name") === "SEG00001") checkEntries(extension, EXTENSION_1);
  }
}

function checkEntries(header: XmlElement, fields: Fields): void {
  for (const entry of elementsAt(header, "entry")) {
    const [name, byte] = [textAt(entry, "@name"), Number(textAt(entry, "@byte"))];
    const length = lengthOf(textAt(entry, "@type") ?? "");
    for (const [field, [start, size]] of Object.entries(fields)) {
      const overlaps = byte < start + size && start < byte + length;
      if (name === field ? byte === start && length === size : !overlaps) continue;
      throw new Error(
        `the SEG-Y file has a custom trace header layout that moves or replaces "${field}", ` +
          "and such layouts are not supported",
      );
    }
  }
}

/** A type's name ends in its bytes (`int2`) or its bits (`ieee64`). The rest have four bytes. */
function lengthOf(type: string): number {
  const size = Number(/\d+$/.exec(type)?.[0] ?? 4);
  return size > 8 ? size / 8 : size;
}
