/** What an index should hold, with no parts, log or races. */
import { correctedText, type SimulatedRule } from "./correction-model.js";
import { effectOf, type Step, setOf } from "./scan-model.js";
import { FIRST_SETS, type Operation } from "./schedule.js";

export interface Source {
  /** The operation that made its rows, and the one that last wrote them, which a rename changes. */
  mark: string;
  batch: string;
  patches: number;
  set?: string;
  isObservation?: boolean;
  /** Of the file, if a scan wrote it. */
  stamp?: number;
  /** Its second patch, if that was withdrawn when an append of one patch replaced it. */
  kept?: { mark: string; set?: string };
}

export interface Model {
  format: number;
  sources: Record<string, Source>;
  keys: string[];
  /** Of the archive's files in local time. Empty if none is remembered. */
  zone: string;
  /** The description of the archive's one layout, which covers none of its files. */
  layout: string;
  rules: (SimulatedRule & { isReverted?: boolean })[];
  sets: Record<string, { inputs: string[]; valid: boolean }>;
  matching: { name: string; paths: string[] }[];
  tags: Record<string, number>;
  oldestVersion: number;
}

export const FIRST_MODEL: Model = {
  format: 1,
  sources: {},
  keys: [],
  zone: "",
  layout: "",
  rules: [],
  sets: {
    [FIRST_SETS[0]]: { inputs: [], valid: true },
    [FIRST_SETS[1]]: { inputs: [FIRST_SETS[0]], valid: true },
  },
  matching: [],
  tags: {},
  oldestVersion: 0,
};

/** An operation under way. `version` is the snapshot that it reads, tags, or compares with its archive. */
export interface Call {
  operation: Operation;
  mark: string;
  version: number;
  /** A scan is past its drops and renames. */
  isScanning?: boolean;
  /** The sources that, at `version`, had their rows in the part that a repair drops. */
  lost?: string[];
}

export const retains = (model: Model, version: number) =>
  version >= model.oldestVersion || Object.values(model.tags).includes(version);

const isWithdrawn = (model: Model, path: string): boolean =>
  correctedText(model, path, model.sources[path]!).endsWith("withdrawn");

/** The patches of those sources in which a query would find one. */
const visibleAmong = (model: Model, paths: string[]): { set?: string }[] =>
  paths.flatMap((path) => {
    const source = model.sources[path];
    if (!source || source.isObservation || isWithdrawn(model, path)) return [];
    const patches = source.kept ? [source, source.kept] : [source];
    return patches.some(({ set }) => set === undefined || model.sets[set]!.valid) ? patches : [];
  });

/** What should come of a call that meets the index in this state. */
export function verdict(model: Model, { operation, version }: Call) {
  const isValid = (set: string) => model.sets[set]?.valid;
  const holdsData = (path: string) => model.sources[path] && !model.sources[path].isObservation;
  switch (operation.kind) {
    case "append":
      if (operation.key && model.keys.includes(operation.key)) return "nothing";
      if (operation.observes && operation.paths.some(holdsData)) return "refuse";
      return operation.paths
        .map((path) => operation.set ?? setOf(model.sources[path]))
        .every((set) => set === undefined || isValid(set))
        ? "commit"
        : "refuse";
    case "update":
    case "rebuild":
    case "reconcile":
      return operation.set && !isValid(operation.set) ? "refuse" : "either";
    case "set-layout":
      return model.layout === operation.description ? "nothing" : "commit";
    case "set-zone":
      if (model.zone === operation.zone) return "nothing";
      return "commit";
    case "add-to-set": {
      const sets = visibleAmong(model, operation.paths).map(({ set }) => set);
      const isTaken = sets.some((set) => set !== undefined && set !== operation.name);
      if (isTaken || !isValid(operation.name)) return "refuse";
      return sets.includes(undefined) ? "commit" : "nothing";
    }
    case "upgrade":
      return model.format === 1 ? "commit" : "nothing";
    case "correct":
      return "commit";
    case "revert":
      if (!model.rules[operation.id - 1]) return "refuse";
      return model.rules[operation.id - 1]!.isReverted ? "nothing" : "commit";
    case "remove":
      return operation.paths.some((path) => model.sources[path]) ? "commit" : "nothing";
    case "create-set":
      return !model.sets[operation.name] && operation.inputs.every(isValid) ? "commit" : "refuse";
    case "create-matching-set":
      return model.sets[operation.name] ? "refuse" : "commit";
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
    case "remake":
      return "nothing";
    default:
      return "either";
  }
}

/** The model after the call commits. `models` are those of every version so far. */
export function apply(
  models: Model[],
  { operation, mark, version, lost }: Call,
  step: Step,
  committedPaths: string[],
): Model {
  const model = structuredClone(models.at(-1)!);
  const invalidate = (name: string) => {
    model.sets[name]!.valid = false;
    for (const [other, { inputs }] of Object.entries(model.sets)) {
      if (inputs.includes(name)) invalidate(other);
    }
  };
  switch (operation.kind) {
    case "append":
      for (const path of operation.paths) {
        const { patches, set = setOf(model.sources[path]), observes: isObservation } = operation;
        const old = model.sources[path];
        const second =
          old?.kept ?? (old?.patches === 2 ? { mark: old.mark, set: old.set } : undefined);
        const kept = patches === 1 && second && isWithdrawn(model, path) ? second : undefined;
        model.sources[path] = { mark, batch: mark, patches, set, isObservation, kept };
      }
      if (operation.key) model.keys.push(operation.key);
      break;
    case "repair":
      for (const path of lost!) {
        if (model.sources[path]?.batch === models[version]!.sources[path]!.batch)
          delete model.sources[path];
      }
      break;
    case "remove":
      for (const path of operation.paths) delete model.sources[path];
      break;
    case "update":
    case "rebuild":
    case "reconcile": {
      const { written, dropped } = effectOf(models[version]!, model, operation, step, mark);
      for (const path of dropped) delete model.sources[path];
      for (const [path, source] of Object.entries(written)) {
        // A source that an earlier attempt left to a rival stays out, even if the rival's has gone.
        const wasLeft = (then: Model) =>
          !effectOf(models[version]!, then, operation, step, mark).written[path];
        if (!committedPaths.includes(path) && models.slice(version).some(wasLeft)) continue;
        model.sources[path] = source;
      }
      break;
    }
    case "set-layout":
      model.layout = operation.description;
      break;
    case "set-zone":
      model.zone = operation.zone;
      break;
    case "add-to-set":
      for (const source of visibleAmong(model, operation.paths)) source.set = operation.name;
      break;
    case "correct":
      model.rules.push(operation);
      break;
    case "revert":
      model.rules[operation.id - 1]!.isReverted = true;
      break;
    case "create-set":
      model.sets[operation.name] = { inputs: operation.inputs, valid: true };
      break;
    case "create-matching-set":
      model.sets[operation.name] = { inputs: [], valid: true };
      model.matching.push(operation);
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
  for (const { name, paths } of model.matching.filter(({ name }) => model.sets[name]!.valid)) {
    for (const patch of visibleAmong(model, paths)) patch.set ??= name;
  }
  return model;
}

export const rowsIn = (model: Model) =>
  Object.entries(model.sources)
    .flatMap(([path, source]) => {
      const patches = [
        ...Array(source.patches).fill(source),
        ...(source.kept ? [source.kept] : []),
      ];
      const text = correctedText(model, path, source);
      return patches.map(({ mark, set = "" }, id) => `${path}/${id}=${mark} ${set} ${text}`);
    })
    .sort();
