/** Pieces that Python sends back, such as a slice of a spool, to be selected from or cut again. */
import { nullVector, setValue, textVector, valueAt } from "../../encode/records/rows.js";
import { type ColumnRole, roleOf } from "../../model/keys.js";
import type { PatchRecord } from "../../model/record.js";
import { type Names, namesIn } from "../../read/selectors/names.js";
import { batchOf, patchesIn } from "../patch.js";
import type { Member, Piece } from "../piece.js";
import type { Ranges } from "../ranges.js";

export interface ListedMember extends Pick<Member, "ranges" | "at"> {
  record: PatchRecord;
  path: string;
  factor: number | null;
  mask: Ranges[] | null;
  /** Tells Python which index the member came from. */
  origin: string;
  /** The key of the geometry's coords that its record has. Python has their values. */
  places?: string | null;
}

export interface ListedPiece extends Omit<Piece, "members"> {
  members: ListedMember[];
}

export function fromListed(listed: readonly ListedPiece[]) {
  const all = listed.flatMap(({ members }) => members);
  const batch = batchOf(all.map(({ record }) => record));
  const roles: ColumnRole[] = [...batch.columns.keys()].map(roleOf);
  const names = namesIn([]) as {
    roles: Map<string, ColumnRole[]>;
    units: Map<string, Set<string>>;
  };
  for (const role of roles.filter(({ scope }) => scope !== "fixed")) {
    const others = (names.roles.get(role.name) ?? []).filter(({ key }) => key !== role.key);
    names.roles.set(role.name, [...others, role]);
    if (!role.key.endsWith(":units")) continue;
    const units = all.flatMap((_, row) => valueAt(batch.columns.get(role.key), row) ?? []);
    names.units.set(role.key, new Set(units as string[]));
  }
  const factors = nullVector("float", all.length);
  for (const [row, { factor }] of all.entries())
    if (factor !== null) setValue(factors, row, factor);
  batch.columns.set("factor", factors);
  batch.columns.set(
    "origin",
    textVector(all.length, (row) => all[row]!.origin),
  );
  const patches = patchesIn(batch, ({ row }) => all[row]!.path);
  for (const patch of patches) patch.mask = all[patch.row]!.mask ?? undefined;
  for (const [row, { places: key }] of all.entries()) {
    if (key) patches[row]!.geometry = { coords: { key, addTo: (record) => record } };
  }
  let row = 0;
  const pieces = listed.map(
    (piece): Piece => ({
      ...piece,
      members: piece.members.map(({ ranges, at }) => ({ patch: patches[row++]!, ranges, at })),
    }),
  );
  return { pieces, names: names as Names, roles };
}
