/** `1 patch`, `1,200 patches`. */
export function counted(count: number, noun: string): string {
  const plural = count === 1 ? "" : noun.endsWith("ch") ? "es" : "s";
  return `${count.toLocaleString("en-US")} ${noun}${plural}`;
}

/** A user's text, quoted and shortened to a length that suits a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return power === 0
    ? `${bytes} B`
    : `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

/** Control characters in users' text would act on the terminal. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (letter) =>
    letter === "\n" ? "\\n" : `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
