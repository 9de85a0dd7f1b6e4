/** Four arms that write 10-second files, one patch a file. `dascore_peer.py` makes the same. */
import type { PatchRecord, Selectors } from "spoolhouse";

export const SECOND = 1_000_000_000n;
const START_SECONDS = 1_704_067_200;
export const ARMS = 4;
const FILES_A_DAY = 8640;
const STATIONS = ["ARM0", "ARM1", "ARM2", "ARM3"];

/** From 0 to 1, with every bit of a float in use, so that it compresses as badly as noise does. */
function noise(n: number): number {
  const wave = Math.sin(n + 1) * 43_758.5453;
  return (wave - Math.floor(wave)) / 1.0001;
}

export const startOf = (shot: number): bigint => BigInt(START_SECONDS + shot * 10) * SECOND;

export function pathAt(n: number): string {
  const shot = Math.floor(n / ARMS);
  return `arm_${n % ARMS}/${Math.floor(shot / FILES_A_DAY)}/das_${START_SECONDS + shot * 10}.h5`;
}

export const mtimeAt = (n: number, start: bigint): bigint =>
  start + BigInt(1e10 + Math.floor(noise(-n) * 1e9));

export const temperatureAt = (n: number): number => 15 + noise(n) * 10;

export function patchAt(n: number): PatchRecord {
  const arm = n % ARMS;
  const shot = Math.floor(n / ARMS);
  const min = startOf(shot);
  return {
    source_path: pathAt(n),
    source_format: "PRODML",
    format_version: "2.0",
    source_patch_id: "0",
    mtime_ns: mtimeAt(n, min),
    size_bytes: 163_840_000,
    dims: ["time", "distance"],
    shape: [10_000, 4096],
    attrs: {
      network: "NO",
      station: STATIONS[arm]!,
      tag: "raw",
      data_type: "strain_rate",
      instrument_id: "iDAS-0042",
      gauge_length: { kind: "float", value: 10 },
      pulse_width: { kind: "float", value: 20.5 },
      shot: { kind: "int", value: BigInt(shot) },
      temperature: { kind: "float", value: temperatureAt(n) },
      triggered: n % 1000 === 1,
    },
    coords: {
      time: {
        kind: "time",
        dtype: "datetime64[ns]",
        dims: ["time"],
        count: 10_000,
        min,
        max: min + 9_999_000_000n,
        step: 1_000_000n,
        units: "s",
      },
      distance: {
        kind: "numeric",
        dtype: "float64",
        dims: ["distance"],
        count: 4096,
        min: 0,
        max: 4095,
        step: 1,
        units: "m",
      },
    },
  };
}

export function* patches(to: number, from = 0): Iterable<PatchRecord> {
  for (let n = from; n < to; n++) yield patchAt(n);
}

export interface Question {
  selectors: Selectors;
  /** The numbers of the patches that answer it. */
  answer: number[];
}

const numbers = (count: number, nth: (i: number) => number): number[] =>
  Array.from({ length: count }, (_, i) => nth(i));

export const middleShot = (total: number): number => Math.floor(total / ARMS / 2);

export function windowAt(shot: number): Question & { from: bigint; to: bigint } {
  const [from, to] = [startOf(shot), startOf(shot + 60)];
  const answer = numbers(61 * ARMS, (i) => shot * ARMS + i);
  return { selectors: { time: [from, to] }, answer, from, to };
}

export function questions(total: number): Record<"window" | "shot" | "rare", Question> {
  const shot = middleShot(total);
  return {
    window: windowAt(shot),
    shot: { selectors: { shot }, answer: numbers(ARMS, (arm) => shot * ARMS + arm) },
    rare: {
      selectors: { triggered: true, station: "ARM*" },
      answer: numbers(Math.ceil((total - 1) / 1000), (i) => i * 1000 + 1),
    },
  };
}

export const pathsOf = (answer: readonly number[]): string[] =>
  answer.map((n) => patchAt(n).source_path);
