/** Writes `demo-archive`, indexes it with the built command, and asks it some questions. */
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeDemoArchive } from "./archive.js";
import { observationLines } from "./observations.js";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const ARCHIVE = "demo-archive";
/** Hidden, so that it is not scanned. It shows that the folder is ours to replace. */
const MARKER = join(ARCHIVE, ".demo");
const SURVEYS = `${ARCHIVE}/.surveys`;

const forShell = (word: string): string => (/^[\w./:=,-]+$/.test(word) ? word : `"${word}"`);

function spoolhouse(command: string, args: string[] = [], input?: string): void {
  const words = [...command.split(" "), ARCHIVE, ...args];
  console.log(`$ spoolhouse ${words.map(forShell).join(" ")}`);
  execFileSync(process.execPath, [CLI, ...words], { input, stdio: ["pipe", "inherit", "inherit"] });
}

const say = (text: string): void => console.log(`\n# ${text}`);

if (existsSync(ARCHIVE) && !existsSync(MARKER)) {
  console.error(`${ARCHIVE} exists, and the demo did not make it. Move it away first.`);
  process.exit(2);
}
rmSync(ARCHIVE, { recursive: true, force: true });
writeDemoArchive(ARCHIVE, { signals: true });
writeFileSync(MARKER, "");

say(`Wrote six hours of HDF5 files to ${ARCHIVE}. Index the shot gathers first.`);
spoolhouse("update", ["--under", "shots"]);

say("Index raw data and its products as sets, which record what was made from what.");
let input: string[] = [];
for (const set of ["raw", "correlograms", "dispersion"]) {
  spoolhouse("sets create", [set, ...input]);
  spoolhouse("update", ["--under", set, "--set", set]);
  input = ["--from", set];
}
spoolhouse("update");

say("Append what a quality check saw in the raw data.");
spoolhouse("sets create", ["quality", "--from", "raw", "--analyser", "noise-check"]);
spoolhouse("append", ["-", "--set", "quality"], observationLines());

say("Record where the cables lie: two arms by a survey, and one by its route and tap tests.");
for (const station of ["station=ARM1", "station=ARM3"]) {
  spoolhouse("geometry set", [`${SURVEYS}/survey.csv`, station]);
}
const taps = ["--taps", `${SURVEYS}/taps.csv`];
spoolhouse("geometry set", [`${SURVEYS}/route.geojson`, "station=ARM2", ...taps]);

say("Which raw files hold these six minutes?");
spoolhouse("select", ["set=raw", "station=ARM*", "time=2024-01-01T01:03..2024-01-01T01:09"]);

say("Which hold shots 3 to 5, and which hold lags of up to five seconds for one virtual source?");
spoolhouse("select", ["shot=3..5", "--columns", "source_path,shot,shot_time"]);
spoolhouse("select", ["lag_time=-5s..5s", "virtual_source=500", "--format", "paths"]);

say("When were we recording?");
spoolhouse("coverage", ["set=raw"]);
spoolhouse("gaps");

say("Which product shows all six hours in at most 3,000 samples?");
spoolhouse("select", [
  "tag=decimated",
  "time=2024-01-01..2024-01-01T06:00",
  "--max-samples",
  "3000",
]);

say("What did the quality check report, and what would a bad clock in the raw data taint?");
spoolhouse("conditions");
spoolhouse("sets invalidate", ["raw", "--dry-run"]);

say("Anything else is SQL.");
spoolhouse("sql", ["SELECT data_type, count(*) AS patches FROM patches GROUP BY 1 ORDER BY 1"]);

say("Summarise the raw samples, so that pictures at any zoom are quick.");
spoolhouse("overview", ["set=raw"]);

say(`To see the earthquake in a browser: npx spoolhouse serve ${ARCHIVE} --samples`);
