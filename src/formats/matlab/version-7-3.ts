/** MAT-files of version 7.3, which are HDF5 with a dataset for each variable. */
import type { Dataset, Group } from "../../hdf5/node.js";
import { Reference } from "../../hdf5/values.js";
import { rowsOfText, type Variable, type Workspace } from "./variable.js";

const NUMERIC_CLASS = /^(double|single|u?int\d+)$/;

/** An empty variable holds its shape in place of its values. */
const classOf = (dataset: Dataset) =>
  dataset.hasAttributes("MATLAB_empty") ? "empty" : (dataset.text("MATLAB_class") ?? "");

export function readVersion73(root: Group): Workspace | undefined {
  const datasets = root.datasets().filter((dataset) => dataset.hasAttributes("MATLAB_class"));
  if (datasets.length === 0) return undefined;
  const variables = datasets.map((dataset) => [dataset.name, variableOf(root, dataset)] as const);
  return { version: "7.3", variables: new Map(variables) };
}

function variableOf(root: Group, dataset: Dataset): Variable {
  if (NUMERIC_CLASS.test(classOf(dataset)) && dataset.dtype) {
    return { array: dataset, values: () => dataset.floats() };
  }
  if (classOf(dataset) !== "cell") return { values: () => textsIn(dataset) };
  const cells = () =>
    dataset.values().flatMap((cell) => (cell instanceof Reference && root.referenced(cell)) || []);
  return { values: () => cells().flatMap(textsIn) };
}

function textsIn(dataset: Dataset): string[] {
  if (classOf(dataset) !== "char") return [];
  const characters = Array.from(dataset.floats(), (code) => String.fromCharCode(code)).join("");
  return rowsOfText(characters, dataset.shape.at(-1) ?? 1);
}
