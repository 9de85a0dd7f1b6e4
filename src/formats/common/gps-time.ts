import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_MS, NS_PER_SECOND } from "../../model/time.js";

/** The months that began after a leap second, since GPS time started in 1980. */
const LEAPS = [
  ...["1981-07", "1982-07", "1983-07", "1985-07", "1988-01", "1990-01", "1991-01", "1992-07"],
  ...["1993-07", "1994-07", "1996-01", "1997-07", "1999-01", "2006-01", "2009-01", "2012-07"],
  ...["2015-07", "2017-01"],
].map(
  (month, before) => BigInt(Date.parse(month)) * NS_PER_MS + BigInt(before + 1) * NS_PER_SECOND,
);

/** A GPS clock takes no leap seconds, so since 2017 it has shown 18 s more than UTC. */
export const gpsToUtc = (time: Nanoseconds): Nanoseconds =>
  time - BigInt(LEAPS.filter((leap) => leap <= time).length) * NS_PER_SECOND;
