/** Finding a lane again after the filters have changed, which may change its label. */

export interface NamedLane {
  label: string;
  /** A hash of its product, a dot, and a hash of the settings that it has last. */
  id: string;
}

const productOf = (id: string): string => id.split(".")[0]!;

/** The position of the lane with this label or id, or else of the first of that id's product; or -1. */
export function findLane(lanes: readonly NamedLane[], name: string | undefined): number {
  if (name === undefined) return -1;
  const exact = lanes.findIndex(({ label, id }) => label === name || id === name);
  return exact >= 0 ? exact : lanes.findIndex(({ id }) => productOf(id) === productOf(name));
}
