/** Each 64-bit value as its low word, then its high word. */
export const halvesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array =>
  new Int32Array(buffer, byteOffset, byteLength / 4);
