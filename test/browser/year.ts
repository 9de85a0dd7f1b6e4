/** The year 2024 at three stations, a patch a day, with two gaps and some sets. */

import { writeBatch } from "../../src/write/batch.js";
import { createSets, invalidateSet } from "../../src/write/sets.js";
import { createTag } from "../../src/write/tags.js";
import { indexOf, patch } from "../serve/server.js";

export const DAY = 86_400;
export const MARKUP = "<img src=x onerror=alert(1)>";

function days(station: string, from: number, to: number) {
  return Array.from({ length: to - from }, (_, i) => {
    const day = from + i;
    const attrs = { station, day: { kind: "int", value: BigInt(day) } };
    const source = { source_path: `${station}/${day}.h5`, size_bytes: 2048, attrs };
    // ARM1 lacks the last two seconds of 30 June.
    const end = (day + 1) * DAY - (station === "ARM1" && day === 181 ? 2 : 0);
    return patch(station, day * DAY, end, source);
  });
}

/** Version 1, tagged `first`, has ARM1 alone. ARM2 lacks 10 to 19 March. */
export async function yearIndex() {
  const catalog = await indexOf(days("ARM1", 0, 366));
  await createTag(catalog, "first");
  const records = [...days("ARM2", 0, 69), ...days("ARM2", 79, 366), ...days(MARKUP, 0, 183)];
  await writeBatch(catalog, { records });
  await createSets(catalog, [
    {
      name: "filtered",
      analyser: { name: "bandpass", version: "2", parameters: { note: MARKUP } },
    },
    { name: "picks", inputs: ["filtered"] },
    { name: "spectra", inputs: ["filtered"] },
    { name: "locations", inputs: ["picks"] },
  ]);
  await writeBatch(catalog, { records: days("PICKED", 0, 2), set: "picks" });
  await invalidateSet(catalog, "picks", { reason: "wrong clock" });
  return catalog;
}
