/** What passes between the reader and its threads. */
import type { Attr, PatchRecord } from "../model/record.js";
import type { IndexRange, Samples } from "../model/samples/samples.js";
import type { RangeLine } from "../scan/remote-file.js";

/** One thing that is wanted of a patch. Its `ranges` count in the whole array. */
export type Job = { record: PatchRecord } & (
  | { wants: "samples"; ranges: IndexRange[] }
  | { wants: "coord"; name: string }
  | { wants: "private attrs" }
  | { wants: "digest of times" }
);

export type CoordArray = Float64Array | BigInt64Array | string[];

export interface Answers {
  samples: Samples;
  coord: CoordArray;
  "private attrs": Record<string, Attr>;
  "digest of times": string;
}

export type Answer = Answers[Job["wants"]];

/** Jobs on one source, which is opened and scanned only once for them all. */
export interface SourceJobs {
  path: string;
  jobs: Job[];
  /** A thread may reuse a scan that it made under the same key. */
  scanKey: string;
}

export interface ReadTask {
  sources: SourceJobs[];
  line: RangeLine;
}

/** A thread asks where a file is that the one at `from` names, and how long. */
export interface LinkRequest {
  name: string;
  from: string;
}

export type LinkReply = { location: string; size: number } | { fault: string };

/** For one source. Errors do not keep their class between threads. */
export type ReadOutcome = { answers: Answer[] } | { problem: string };
