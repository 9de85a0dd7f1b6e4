/** Which releases may read an index, and which may write to it. See "Features" in spec/log.md. */
import { SpoolhouseError } from "../errors.js";
import { quoted } from "../wording.js";
import type { Feature } from "./features/feature.js";
import { FEATURES, type FeatureName } from "./features/index.js";

/** The newest format, which new indexes get. */
export const FORMAT_VERSION = 2;

/** Every document states the format of the index at its version. */
export interface Format {
  formatVersion: number;
  /** The id of commit 0. Format 1 does not record it. */
  indexId?: string;
  readerFeatures: readonly string[];
  writerFeatures: readonly string[];
}

export const FORMAT_1: Format = { formatVersion: 1, readerFeatures: [], writerFeatures: [] };

export const newestFormat = (indexId: string): Format => ({
  ...FORMAT_1,
  formatVersion: FORMAT_VERSION,
  indexId,
});

export const isFormat1 = ({ formatVersion }: Format) => formatVersion === 1;

const featuresOf = (format: Format) => [...format.readerFeatures, ...format.writerFeatures];

export const hasFeature = (format: Format, name: string) => featuresOf(format).includes(name);

export function withFeatures(format: Format, names: FeatureName[]): Format {
  let next = format;
  for (const name of names) {
    if (hasFeature(next, name)) continue;
    const { neededTo }: Feature = FEATURES[name];
    const list = neededTo === "read" ? "readerFeatures" : "writerFeatures";
    next = { ...next, [list]: [...next[list], name] };
  }
  return next;
}

function checkKnown(names: readonly string[], path: string, consequence: string): void {
  const unknown = names.filter((name) => !Object.hasOwn(FEATURES, name));
  if (unknown.length === 0) return;
  throw new SpoolhouseError(
    "unsupported",
    `${path} uses the ${unknown.length > 1 ? "features" : "feature"} ` +
      `${unknown.map(quoted).join(", ")}, which this release does not know, so it ` +
      `${consequence}. Upgrade Spoolhouse.`,
  );
}

export const checkReadable = (format: Format, path: string) =>
  checkKnown(format.readerFeatures, path, "cannot read the index");

export const checkWritable = (format: Format, location: string) =>
  checkKnown(format.writerFeatures, location, "can read the index but not write to it");

/** Why a commit in format `next` may not follow one in format `before`, if it may not. */
export function faultInFormat(before: Format, next: Format): string | undefined {
  if (next.formatVersion < before.formatVersion) return "goes back to an older format";
  if (before.indexId !== undefined && next.indexId !== before.indexId) {
    return "belongs to another index";
  }
  const dropped =
    before.readerFeatures.find((name) => !next.readerFeatures.includes(name)) ??
    before.writerFeatures.find((name) => !next.writerFeatures.includes(name));
  return dropped === undefined ? undefined : `drops the feature ${quoted(dropped)}`;
}
