import { getPages, urlOf } from "../api.js";
import { grouped, toTheSecond } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import { pinParams, type Scope } from "../state/view.js";
import { Loaded, Notice } from "./states.js";
import { type Column, Table } from "./table.js";

export interface CorrectionRow {
  id: number;
  status: "active" | "reverted";
  reason: string;
  selectors: string[];
  changes: string[];
  patches: number;
  time: string;
  revert_reason: string | null;
}

export const loadCorrections = ({ pin }: Scope, signal: AbortSignal) =>
  getPages<CorrectionRow>(urlOf("corrections", pinParams(pin)), signal, Infinity);

/** Withdrawn patches are in no table, and a reverted correction has left no mark on any. */
const marksPatches = ({ status, changes }: CorrectionRow): boolean =>
  status === "active" && !changes.includes("withdraw");

function columnsFor({ change }: Scope): Column<CorrectionRow>[] {
  const show = ({ id }: CorrectionRow): void =>
    change({ tab: "patches", selectors: [`correction_ids=${id}`], window: undefined });
  const patches = (row: CorrectionRow) =>
    marksPatches(row) && row.patches > 0 ? (
      <button type="button" class="link" title="Show its patches" onClick={() => show(row)}>
        {grouped(row.patches)}
      </button>
    ) : (
      grouped(row.patches)
    );
  return [
    ["id", ({ id }) => id],
    ["status", ({ status }) => status === "reverted" && <span class="badge">reverted</span>],
    ["reason", ({ reason }) => reason, "prose"],
    ["changes", ({ changes }) => changes.join(", "), "prose"],
    ["selectors", ({ selectors }) => selectors.join(" "), "prose"],
    ["patches then", patches],
    ["made", ({ time }) => toTheSecond(time)],
    ["why reverted", ({ revert_reason }) => revert_reason, "prose"],
  ];
}

export function Corrections({ scope }: { scope: Scope }) {
  const answer = useAnswer(urlOf("corrections", pinParams(scope.pin)), {
    load: (_, signal) => loadCorrections(scope, signal),
  });
  return (
    <Loaded answer={answer} what="the corrections">
      {({ rows }) =>
        rows.length > 0 ? (
          <Table label="Corrections" columns={columnsFor(scope)} rows={rows} />
        ) : (
          <Notice title="This index has no corrections">
            A correction mends what the files got wrong, without touching them. Make one with{" "}
            <code>spoolhouse correct</code>.
          </Notice>
        )
      }
    </Loaded>
  );
}
