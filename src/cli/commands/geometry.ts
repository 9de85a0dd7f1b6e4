import { extname } from "node:path";
import { geometry, geometryFdsn, geometryGeoJson } from "../../api/questions/geometry.js";
import { invalidInput } from "../../errors.js";
import type { Actions, Invocation } from "../action.js";
import { print } from "../output.js";

async function printGeometry(command: Invocation<unknown, { metadata?: string }>): Promise<void> {
  const { given } = command;
  const isGeoJsonFile = extname(given.output ?? "").toLowerCase() === ".geojson";
  const format = given.format ?? (isGeoJsonFile ? "geojson" : undefined);
  if (given.metadata !== undefined && format !== "fdsn") {
    throw invalidInput("--metadata is for --format fdsn.");
  }
  if (format !== "geojson" && format !== "fdsn") return command.answer();
  const json = await command.ask({}, format === "fdsn" ? geometryFdsn : geometryGeoJson);
  await print([`${JSON.stringify(json, null, format === "fdsn" ? 2 : 0)}\n`], given);
}

export const GEOMETRY_ACTIONS: Actions = [[geometry, printGeometry]];
