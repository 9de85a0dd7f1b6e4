/** Finds the columns of a catalogue of events by their names. */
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
  if (start !== undefined && end !== undefined) return { id, start, end, date };
  if (start !== undefined) {
    throw invalidInput(
      `${place}: no column is named end. If ${quoted(names[start]!)} holds the times of events, name it time.`,
    );
  }
  const time = find("time") ?? date;
  if (time !== undefined) return { id, start: time, end, date: time === date ? undefined : date };
  throw invalidInput(`${place}: no column is named time, and none is named start.`);
}
