/** What the demo's arms hear: noise, cars, and an earthquake at 04:12. A stretch of ARM1 dies at 01:30. */

const NANOSTRAIN = 1e-9;
const HOUR = 3600;

/** In seconds from the start, metres a second along the fibre, hertz, and nanostrain a second. */
const PHASES = [
  { arrival: 4 * HOUR + 12 * 60 + 7, speed: 1500, frequency: 1.1, size: 320, decay: 12 },
  { arrival: 4 * HOUR + 12 * 60 + 21, speed: 800, frequency: 0.7, size: 700, decay: 25 },
  { arrival: 4 * HOUR + 12 * 60 + 33, speed: 350, frequency: 0.3, size: 500, decay: 75 },
];
const QUAKE_SECONDS = 400;

const DEAD = { station: "ARM1", since: 1.5 * HOUR, near: 620, far: 690 };

/** A car shakes the ground this many metres round it. */
const CAR_REACH = 40;
/** Noise is drawn from so few rows, so that it compresses to almost nothing. */
const NOISE_ROWS = 24;

/** The same numbers from 0 to 1 on every run. */
function randomNumbers(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Makes a function that gives so many rows of an arm's strain rate, in order, from some sample on. */
export function recorder(station: string, rate: number, channels: { step: number; count: number }) {
  const { step, count } = channels;
  const random = randomNumbers(7919 * Number(station.at(-1)));
  const coupling = Array.from(
    { length: count },
    (_, at) => 1 + 0.25 * Math.sin(at / 6) + 0.2 * random(),
  );
  const noise = Array.from({ length: NOISE_ROWS }, () =>
    Float32Array.from(coupling, (own) => 6 * own * (random() + random() - 1) * NANOSTRAIN),
  );
  const length = step * count;
  // The night's traffic grows towards morning.
  const cars = Array.from({ length: 40 }, () => ({
    start: 6 * HOUR * Math.sqrt(random()),
    speed: (random() < 0.5 ? -1 : 1) * (4 + 10 * random()),
    size: 25 + 50 * random(),
  }));

  function addCars(row: Float32Array, time: number): void {
    for (const { start, speed, size } of cars) {
      const place = (speed < 0 ? length : 0) + (time - start) * speed;
      const last = Math.min(count - 1, (place + CAR_REACH) / step);
      for (let at = Math.max(0, Math.ceil((place - CAR_REACH) / step)); at <= last; at++) {
        const away = (at * step - place) / CAR_REACH;
        row[at]! += size * Math.exp(-5 * away ** 2) * Math.sin(13 * time + 9 * away) * NANOSTRAIN;
      }
    }
  }

  function addQuake(row: Float32Array, time: number): void {
    for (const { arrival, speed, frequency, size, decay } of PHASES) {
      if (time < arrival || time > arrival + QUAKE_SECONDS) continue;
      for (let at = 0; at < count; at++) {
        const since = time - arrival - (at * step) / speed;
        const wave = Math.sin(2 * Math.PI * frequency * since) * Math.exp(-since / decay);
        if (since > 0) row[at]! += size * coupling[at]! * wave * NANOSTRAIN;
      }
    }
  }

  return (first: number, rows: number): Float32Array => {
    const values = new Float32Array(rows * count);
    for (let at = 0; at < rows; at++) {
      const [row, time] = [values.subarray(at * count, (at + 1) * count), (first + at) / rate];
      row.set(noise[Math.floor(random() * NOISE_ROWS)]!);
      addCars(row, time);
      addQuake(row, time);
      if (station === DEAD.station && time >= DEAD.since)
        row.fill(0, DEAD.near / step, DEAD.far / step + 1);
    }
    return values;
  };
}
