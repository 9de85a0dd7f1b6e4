const OBSERVATIONS = [
  ["qc.noise.high", "ARM1", "00:40", "00:55", 200, 400],
  ["qc.noise.high", "ARM2", "01:10", "01:20", 0, 150],
  ["qc.noise.wind.gust", "ARM3", "03:05", "03:06", 700, 990],
  ["qc.clock.drift", "ARM2", "02:00", "02:20", 0, 990],
  ["event.local.detected", "ARM1", "04:12", "04:13", 0, 990],
] as const;

/** What a quality check might report about the demo archive, as JSON Lines. */
export const observationLines = (): string =>
  OBSERVATIONS.map(([condition, station, from, to, near, far], i) =>
    JSON.stringify({
      source_path: "quality/2024-01-01.json",
      source_patch_id: String(i),
      condition,
      attrs: { station },
      coords: {
        time: { kind: "time", min: `2024-01-01T${from}`, max: `2024-01-01T${to}` },
        distance: { kind: "numeric", min: near, max: far, units: "m" },
      },
    }),
  ).join("\n");
