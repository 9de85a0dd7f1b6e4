/** The demo's hour round its earthquake, 03:40 to 04:40, in real files. ARM2 lacks 04:00 to 04:10. */
import { join } from "node:path";
import { recorder } from "../../demo/signals.js";
import { writeSurveys } from "../../demo/surveys.js";
import { Index } from "../../src/api/index.js";
import { updateArchive } from "../../src/archive/update.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { parseTime } from "../../src/model/time.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { afterEachFile } from "../support/after-each-file.js";
import { scratchFolder } from "../support/scratch.js";

const FILES = { ARM1: [22, 23, 24, 25, 26, 27], ARM2: [22, 23, 25, 26, 27] };
const SAMPLES = 6000;
const CHANNELS = { step: 10, count: 100 };

/** Only ARM1 has an overview and a geometry. `sampleAt` gives what was written to its files. */
export async function recordingIndex() {
  const folder = scratchFolder();
  const written = new Map<string, Float32Array>();
  for (const [station, files] of Object.entries(FILES)) {
    const record = recorder(station, 10, CHANNELS);
    for (const file of files) {
      written.set(`${station} ${file}`, record(file * SAMPLES, SAMPLES));
      writeProdml(join(folder, `station=${station}`, `${file}.h5`), {
        start: parseTime("2024-01-01")!,
        startIndex: file * SAMPLES,
        rate: 10,
        samples: SAMPLES,
        channels: CHANNELS.count,
        spacing: CHANNELS.step,
        values: written.get(`${station} ${file}`),
      });
    }
  }
  await updateArchive(folder, {});
  const catalog = await Catalog.open(join(folder, ".spoolhouse"));
  afterEachFile(() => catalog.close());
  const arm = new Index(catalog).select("station=ARM1");
  const surveys = scratchFolder();
  writeSurveys(surveys);
  await arm.setGeometry(join(surveys, "survey.csv"));
  await arm.overview();
  const sampleAt = (time: string, metres: number): number => {
    const sample = (Date.parse(`${time}Z`) - Date.UTC(2024, 0)) / 100;
    const values = written.get(`ARM1 ${Math.floor(sample / SAMPLES)}`)!;
    return values[(sample % SAMPLES) * CHANNELS.count + metres / CHANNELS.step]!;
  };
  return { catalog, sampleAt };
}
