/** The values of a geometry's coords, as python/src/spoolhouse/_samples/places.py reads them. */
import type { PlaceCoords } from "./channels.js";

const base64 = ({ buffer, byteOffset, byteLength }: ArrayBufferView): string =>
  Buffer.from(buffer, byteOffset, byteLength).toString("base64");

/** Numbers are little-endian float64. Each text is given once, with an int32 for each channel. */
function packed(values: Float64Array | string[]) {
  if (values instanceof Float64Array) return { numbers: base64(values) };
  const texts = new Map<string, number>();
  const codes = Int32Array.from(
    values,
    (text) => texts.get(text) ?? texts.set(text, texts.size).size - 1,
  );
  return { texts: [...texts.keys()], codes: base64(codes) };
}

export const placesJson = ({ key, values = new Map() }: PlaceCoords): string =>
  JSON.stringify({
    key,
    coords: Object.fromEntries([...values].map(([name, own]) => [name, packed(own)])),
  });
