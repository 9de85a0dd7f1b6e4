/** What an index should hold, with no parts, log or races. */
import { FIRST_SETS, type Operation } from "./schedule.js";

export interface Model {
  /** The rows of each source, as `rowsOf` prints them. */
  sources: Record<string, string[]>;
  keys: string[];
  sets: Record<string, { inputs: string[]; valid: boolean }>;
  tags: Record<string, number>;
  oldestVersion: number;
}

export const FIRST_MODEL: Model = {
  sources: {},
  keys: [],
  sets: {
    [FIRST_SETS[0]]: { inputs: [], valid: true },
    [FIRST_SETS[1]]: { inputs: [FIRST_SETS[0]], valid: true },
  },
  tags: {},
  oldestVersion: 0,
};

/** An operation under way. `version` is the snapshot that it reads or tags. */
export interface Call {
  operation: Operation;
  mark: string;
  version: number;
}

export const retains = (model: Model, version: number) =>
  version >= model.oldestVersion || Object.values(model.tags).includes(version);

/** What should come of a call that meets the index in this state. */
export function verdict(model: Model, { operation, version }: Call) {
  const isValid = (set: string) => model.sets[set]?.valid;
  switch (operation.kind) {
    case "append":
      if (operation.key && model.keys.includes(operation.key)) return "nothing";
      return operation.set && !isValid(operation.set) ? "refuse" : "commit";
    case "remove":
      return operation.paths.some((path) => model.sources[path]) ? "commit" : "nothing";
    case "create-set":
      return !model.sets[operation.name] && operation.inputs.every(isValid) ? "commit" : "refuse";
    case "invalidate-set":
      if (!model.sets[operation.name]) return "refuse";
      return isValid(operation.name) ? "commit" : "nothing";
    case "create-tag":
      if (!retains(model, version)) return "refuse";
      if (!(operation.name in model.tags)) return "commit";
      return model.tags[operation.name] === version ? "nothing" : "refuse";
    case "delete-tag":
      return operation.name in model.tags ? "commit" : "refuse";
    case "read":
      return retains(model, version) ? "nothing" : "refuse";
    case "reopen":
      return "nothing";
    default:
      return "either";
  }
}

export function apply(before: Model, { operation, mark, version }: Call): Model {
  const model = structuredClone(before);
  const invalidate = (name: string) => {
    model.sets[name]!.valid = false;
    for (const [other, { inputs }] of Object.entries(model.sets)) {
      if (inputs.includes(name)) invalidate(other);
    }
  };
  switch (operation.kind) {
    case "append":
      for (const path of operation.paths) {
        const row = (_: unknown, id: number) => `${path}/${id}=${mark}`;
        model.sources[path] = Array.from({ length: operation.patches }, row);
      }
      if (operation.key) model.keys.push(operation.key);
      break;
    case "remove":
      for (const path of operation.paths) delete model.sources[path];
      break;
    case "create-set":
      model.sets[operation.name] = { inputs: operation.inputs, valid: true };
      break;
    case "invalidate-set":
      invalidate(operation.name);
      break;
    case "create-tag":
      model.tags[operation.name] = version;
      break;
    case "delete-tag":
      delete model.tags[operation.name];
      break;
  }
  return model;
}

export const rowsIn = (model: Model) => Object.values(model.sources).flat().sort();
