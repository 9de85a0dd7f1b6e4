/** Finds the columns of a catalogue of events, or of a survey, by their names. */
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";

/** Positions among the table's columns. */
export interface WindowColumns {
  id: number | undefined;
  /** An event's time, if there is no `end`. */
  start: number;
  end: number | undefined;
  /** The date, where the times are only times of day. */
  date: number | undefined;
  /** Undefined unless just one column gives it. */
  latitude: number | undefined;
  longitude: number | undefined;
}

/** `Start Time (UTC)` is `starttimeutc`, and FDSN's `#EventID` is `eventid`. */
const squeezed = (name: string): string => name.toLowerCase().replace(/[\s_.()[\]#/-]/g, "");

const boundName = (words: string, short: string): RegExp =>
  new RegExp(`^((window|time|t)?(${words})(date)?(time)?|t(ime)?${short}|${short}time)(utc)?$`);

const NAMES = {
  start: boundName("start|begin|from", "min"),
  end: boundName("end|stop|to", "max"),
  time: /^(utc)?((origin|event|shot|o)?(date)?time(stamp)?|origin|utc|t0)(utc|gmt)?$/,
  date: /^(utc)?(origin|event|shot)?date(utc|gmt)?$/,
};

/** The first that the table has is used. */
const ID_NAMES = ["id", "windowid", "eventid", "evid", "window", "name", "eventname", "event"];

export const namesTimes = (name: string): boolean =>
  [NAMES.start, NAMES.time, NAMES.date].some((pattern) => pattern.test(squeezed(name)));

export function windowColumns(names: readonly string[], place: string): WindowColumns {
  const find = (meaning: keyof typeof NAMES): number | undefined => {
    const [first, second] = [...names.keys()].filter((i) =>
      NAMES[meaning].test(squeezed(names[i]!)),
    );
    if (second === undefined) return first;
    const both = `the columns ${quoted(names[first!]!)} and ${quoted(names[second]!)}`;
    throw invalidInput(`${place}: ${both} both name the ${meaning}. Rename one.`);
  };
  const known = names.map(squeezed);
  const id = ID_NAMES.map((name) => known.indexOf(name)).find((column) => column >= 0);
  const [start, end, date] = [find("start"), find("end"), find("date")];
  const [latitude, longitude] = ["latitude", "longitude"].map((wanted) => {
    const [first, second] = [...names.keys()].filter((i) => placeColumn(names[i]!).name === wanted);
    return second === undefined ? first : undefined;
  });
  const about = { id, latitude, longitude };
  if (start !== undefined && end !== undefined) return { ...about, start, end, date };
  if (start !== undefined) {
    throw invalidInput(
      `${place}: no column is named end. If ${quoted(names[start]!)} holds the times of events, name it time.`,
    );
  }
  const time = find("time") ?? date;
  if (time !== undefined)
    return { ...about, start: time, end, date: time === date ? undefined : date };
  throw invalidInput(`${place}: no column is named time, and none is named start.`);
}

const PLACE_NAMES = {
  distance:
    /^((fib(re|er)|optical|cable|channel)?(dist|distance)(along(the)?(fib(re|er)|cable))?)$/,
  channel: /^(ch|chan|channel|locus)(no|nr|num|number|id|index)?$/,
  latitude: /^(event|origin|ev)?(lat|latitude)$|^evla$/,
  longitude: /^(event|origin|ev)?(lon|long|lng|longitude)$|^evlo$/,
  x: /^(utm)?(x|east|easting)(coordinate)?$/,
  y: /^(utm)?(y|north|northing)(coordinate)?$/,
  elevation: /^(elev|elevation|alt|altitude)(abovesealevel)?$/,
  depth: /^depth(belowsurface)?$/,
};

const UNITS_IN_NAME =
  /^(.*?) *(?:[([](.*)[)\]]|[ _/](?:in[ _])?(m|km|cm|ft|feet|met(?:er|re)s|deg|degrees?|dd|°))$/is;

/**
 * What a column of a survey or of a catalogue is called here, and the units that its heading names.
 * `Dist. (km)` is `distance`, and any other heading, such as `Cable Type`, becomes `cable_type`.
 */
export function placeColumn(heading: string): { name: string; units?: string | undefined } {
  const [, stem = heading, inBrackets, bare] =
    UNITS_IN_NAME.exec(heading.trim().slice(0, 200)) ?? [];
  const known = Object.entries(PLACE_NAMES).find(([, pattern]) => pattern.test(squeezed(stem)));
  if (known) return { name: known[0], units: (inBrackets ?? bare)?.trim().toLowerCase() };
  const words = heading.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return { name: words.join("_").slice(0, 100) };
}
