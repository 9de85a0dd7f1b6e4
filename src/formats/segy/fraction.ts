/** Before revision 2 a trace header holds whole seconds, so DAS writers put the true start elsewhere. */
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND, parseTime } from "../../model/time.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

/** Silixa's text card, as in `GPS Time stamp: 2016/03/21 07:37:21.403999 (UTC)`. */
const STAMP_CARD =
  /time ?stamp[a-z ]*: *(\d+)[-/](\d+|[a-z]{3})[-/](\d+) +(\d\d?:\d\d:\d\d\.\d{1,9})/gi;

/** As in `cbt_processed_20160903_000054.932+0000.sgy`. */
const STAMP_IN_NAME =
  /(\d{4})-?(\d\d)-?(\d\d)[-_T ]?(\d\d)[-:.]?(\d\d)[-:.]?(\d\d\.\d{3,9})([+-]\d{4}(?!\d))?/g;

/** Each start that the text header or the file's name states, the header's first. */
export function statedStarts(cards: string, name: string): Nanoseconds[] {
  const onCards = [...cards.matchAll(STAMP_CARD)].map(([, first, month, last, clock]) => {
    const [year, day] = first!.length === 4 ? [first, last] : [last, first];
    return `${year}-${MONTHS.indexOf(month!.toLowerCase()) + 1 || month}-${day}T${clock}`;
  });
  const inName = [...name.matchAll(STAMP_IN_NAME)].map(
    ([, year, month, day, hour, minute, second, zone = ""]) =>
      `${year}-${month}-${day}T${hour}:${minute}:${second}${zone}`,
  );
  return [...onCards, ...inName].flatMap((text) => parseTime(text) ?? []);
}

/**
 * Uses a stated start only if it is in the same whole second as the traces, and they have no
 * fraction of their own.
 */
export const withFraction = (first: Nanoseconds, stated: Nanoseconds[]): Nanoseconds =>
  stated.find((start) => start - (start % NS_PER_SECOND) === first) ?? first;
