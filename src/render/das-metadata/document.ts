/** Writes FDSN's DAS metadata, version 2.0, for the matching patches. */
import { invalidInput, messageOf } from "../../errors.js";
import { asVersion2, isObject, type Json, listIn } from "../../geometry/read/das-metadata.js";
import { textOfFile } from "../../geometry/read/file.js";
import { readObject } from "../../geometry/stored.js";
import { formatTime, parseTime } from "../../model/time.js";
import { cablesOf, type PlacedCable } from "../../read/places/listings.js";
import type { Query } from "../../read/query.js";
import { fileBytes } from "../../tables/read/bytes.js";
import {
  acquisitionOf,
  interrogatorOf,
  runsOf,
  type SettingsRun,
  serialOf,
} from "./acquisitions.js";

export interface DasMetadataOptions {
  /** What only a person knows: part of a document, or the path of one. It overrides the rest. */
  metadata?: string | Record<string, unknown> | undefined;
  /** Is told what is still lacking. */
  onWarning?: ((message: string) => void) | undefined;
}

/** For each list, the field that names its items. */
const IDS = new Map([
  ["interrogators", "interrogator_id"],
  ["acquisitions", "acquisition_id"],
  ["channel_groups", "channel_group_id"],
  ["cables", "cable_id"],
  ["fibers", "fiber_id"],
]);

/** Items of lists are matched by their ids, and one with no id stands for them all. */
function overlay(base: Json, more: Json): void {
  for (const [name, value] of Object.entries(more)) {
    const id = IDS.get(name);
    if (name === "__proto__") continue;
    if (id === undefined || !Array.isArray(base[name])) {
      base[name] = structuredClone(value);
      continue;
    }
    for (const item of listIn(more, name)) {
      const same = listIn(base, name).filter(
        (known) => item[id] === undefined || known[id] === item[id],
      );
      for (const known of same) overlay(known, item);
      if (same.length === 0) base[name].push(item);
    }
  }
}

/** Adds an item to a list, with an id that no other there has. */
function addTo(parent: Json, list: string, prefix: string, item: Json): Json {
  const id = IDS.get(list)!;
  const taken = new Set(listIn(parent, list).map((known) => known[id]));
  let number = 1;
  while (taken.has(prefix + number)) number++;
  const added = { [id]: prefix + number, ...item };
  parent[list] = [...listIn(parent, list), added];
  return added;
}

/** Whether an imported acquisition is of this run. Its end may be only the last whole second. */
function describes(acquisition: Json, run: SettingsRun): boolean {
  const [start, end] = ["start", "end"].map((side) =>
    parseTime(String(acquisition[`acquisition_${side}_time`])),
  );
  const rate = 1e9 / Math.abs(Number(run.streams[0]!.step));
  const isSameRate = Math.abs(Number(acquisition.acquisition_sample_rate) / rate - 1) < 1e-3;
  return isSameRate && (start ?? run.start) < run.end && run.start <= (end ?? run.end);
}

/** The least and the greatest latitude, then longitude. */
function boundingBox({ cable }: PlacedCable): number[] | undefined {
  const [latitudes, longitudes] = ["latitude", "longitude"].map((name) =>
    cable.table.measures.get(name)?.filter(Number.isFinite).sort(),
  );
  return latitudes && [latitudes[0]!, latitudes.at(-1)!, longitudes![0]!, longitudes!.at(-1)!];
}

async function addRuns(
  document: Json,
  placed: PlacedCable,
  runs: SettingsRun[],
  imported: Json | undefined,
) {
  const known = listIn(imported, "interrogators").flatMap((one) => listIn(one, "acquisitions"));
  const [group] = known.flatMap((acquisition) => listIn(acquisition, "channel_groups"));
  let fibre = group && { cable_id: group.cable_id, fiber_id: group.fiber_id };
  let interrogator: Json | undefined;
  for (const run of runs.filter(
    (run) => !known.some((acquisition) => describes(acquisition, run)),
  )) {
    if (!fibre) {
      const about = { cable_bounding_box: boundingBox(placed), fibers: [{ fiber_id: "fiber1" }] };
      fibre = { cable_id: addTo(document, "cables", "cable", about).cable_id, fiber_id: "fiber1" };
    }
    const serial = serialOf(run);
    const all = listIn(document, "interrogators");
    const [sole, other] = listIn(imported, "interrogators");
    const isSole = (one: Json) => !other && one.interrogator_id === sole?.interrogator_id;
    interrogator =
      all.find(
        (one) => one.serial_number === serial && (serial !== undefined || one === interrogator),
      ) ??
      all.find((one) => isSole(one) && !(serial && one.serial_number)) ??
      addTo(document, "interrogators", "inter", await interrogatorOf(placed, run));
    addTo(interrogator, "acquisitions", "acq", acquisitionOf(placed, run, fibre));
  }
}

const NO_EMAIL = "unknown@unknown.invalid";

/** The fields that the schema requires, with a blank that passes it. Some numbers have none. */
const REQUIRED: Record<string, Json> = {
  "": {
    network_code: "XX",
    location: "",
    principal_investigator: [{ name: "", email: NO_EMAIL, address: "" }],
    point_of_contact: "",
    point_of_contact_email: NO_EMAIL,
    point_of_contact_address: "",
    start_date: undefined,
  },
  interrogators: { manufacturer: "", model: "" },
  acquisitions: {
    gauge_length: undefined,
    number_of_channels: undefined,
    spatial_sampling_interval: undefined,
  },
  cables: { cable_bounding_box: [0, 0, 0, 0], cable_owner: "" },
  fibers: { fiber_geometry: "", fiber_mode: "", fiber_refraction_index: 0 },
};

/** Fills in the blanks, and notes for each lacking field whether it had one. */
function fillBlanks(node: Json, path: string[], lacking: Map<string, boolean>): void {
  for (const [name, blank] of Object.entries(REQUIRED[path.at(-1) ?? ""] ?? {})) {
    if (node[name] !== undefined && node[name] !== "") continue;
    lacking.set([...path, name].join("."), blank !== undefined);
    node[name] = blank;
  }
  for (const list of IDS.keys()) {
    for (const child of listIn(node, list)) fillBlanks(child, [...path, list], lacking);
  }
}

async function userMetadata(given: DasMetadataOptions["metadata"] = {}): Promise<Json> {
  const name = typeof given === "string" ? given : "The metadata";
  const text =
    typeof given === "string" ? await textOfFile(fileBytes(given), name) : JSON.stringify(given);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw invalidInput(`${name} is not valid JSON: ${messageOf(error)}.`);
  }
  if (isObject(json)) return asVersion2(json, name);
  throw invalidInput(`${name} must be a JSON object, with fields of FDSN's DAS metadata.`);
}

/** Imported documents are kept whole. The index adds an acquisition for each run that they lack. */
export async function dasMetadata(query: Query, options: DasMetadataOptions = {}): Promise<Json> {
  const given = await userMetadata(options.metadata);
  const cables = await cablesOf(query);
  if (cables.length === 0) {
    throw invalidInput(
      "No matching patch has a geometry. Give them one with `spoolhouse geometry set`.",
    );
  }
  const document: Json = { schema_version: "2.0" };
  const imported = new Map<PlacedCable, Json>();
  for (const placed of cables) {
    const object = placed.record.definition.document;
    if (!object) continue;
    imported.set(
      placed,
      JSON.parse(Buffer.from(await readObject(query.catalogs[0]!.store, object)).toString()),
    );
    overlay(document, withOwnIds(document, imported.get(placed)!));
  }
  const all: SettingsRun[] = [];
  for (const placed of cables) {
    const { along, measures } = placed.cable.table;
    if (
      !(measures.has("latitude") || measures.has("x")) ||
      !(along === "distance" || measures.has("distance"))
    ) {
      options.onWarning?.(
        `Geometry ${placed.record.id} lacks positions or distances, so its channels are not listed.`,
      );
    }
    const runs = await runsOf(placed);
    await addRuns(document, placed, runs, imported.get(placed));
    for (const run of runs) all.push(run);
  }
  if (imported.size === 0 && all.length > 0) {
    const [network, other] = new Set(all.map(({ streams }) => streams[0]!.attrs.network));
    if (other === undefined && /^[A-Z0-9]{1,8}$/.test(String(network)))
      document.network_code = network;
    document.start_date = all.map(({ start }) => formatTime(start).slice(0, 10)).sort()[0];
  }
  overlay(document, given);

  const lacking = new Map<string, boolean>();
  fillBlanks(document, [], lacking);
  const invalid = [...lacking].flatMap(([name, hasBlank]) => (hasBlank ? [] : name));
  if (lacking.size > 0) {
    options.onWarning?.(
      `The metadata still lacks ${[...lacking.keys()].join(", ")}. Give them in a JSON file with --metadata (metadata= in Python).` +
        (invalid.length > 0
          ? ` Without ${invalid.join(" and ")}, it does not pass FDSN's schema.`
          : ""),
    );
  }
  const { interrogators, cables: listed, ...overview } = document;
  return JSON.parse(JSON.stringify({ ...overview, interrogators, cables: listed }));
}

/** Two documents may give one id to different acquisitions. Then the later one's gets a new id. */
function withOwnIds(document: Json, imported: Json): Json {
  const copy = structuredClone(imported);
  for (const interrogator of listIn(copy, "interrogators")) {
    const known = listIn(document, "interrogators").find(
      (one) => one.interrogator_id === interrogator.interrogator_id,
    );
    if (!known) continue;
    for (const { acquisition_id: id, ...rest } of listIn(interrogator, "acquisitions")) {
      const all = listIn(known, "acquisitions");
      if (
        all.some(({ acquisition_id, ...other }) => JSON.stringify(other) === JSON.stringify(rest))
      )
        continue;
      const isTaken = all.some(({ acquisition_id }) => acquisition_id === id);
      addTo(known, "acquisitions", "acq", isTaken ? rest : { acquisition_id: id, ...rest });
    }
    delete interrogator.acquisitions;
  }
  return copy;
}
