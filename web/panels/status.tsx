/** Each line's last sample and its age, with the longest silent first. */
import { NS_PER_SECOND, parseTime } from "../../src/model/time.js";
import { counted } from "../../src/wording.js";
import { getJson, getPages, type Page, urlOf } from "../api.js";
import { readableLength, readableTime } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import { maxAgeOf, type Scope, snapshotParams } from "../state/view.js";
import { hasNoRows, Loaded, Notice } from "./states.js";
import { type Column, Remainder, Table } from "./table.js";
import { TextForm } from "./text-form.js";

/** With a cell for each attr that tells the lines apart. */
interface LineRow extends Record<string, unknown> {
  start: string;
  last_sample: string;
  age: string;
  stale: boolean;
}

const cellText = (value: unknown, type: string): string => {
  if (value == null) return "";
  if (type === "duration") return readableLength(BigInt(value as string));
  return type === "time" ? readableTime(value as string) : String(value);
};

function ageText(age: bigint): string {
  const seconds = readableLength(((age < 0n ? -age : age) / NS_PER_SECOND) * NS_PER_SECOND);
  return age < 0n ? `${seconds} in the future` : seconds;
}

function Lines({ page, isLatest }: { page: Page<LineRow>; isLatest: boolean }) {
  const rows = page.rows.toSorted((a, b) => Number(BigInt(b.age) - BigInt(a.age)));
  const newest = parseTime(rows.at(-1)!.last_sample)!;
  const behind = ({ last_sample }: LineRow): bigint => newest - parseTime(last_sample)!;
  const names = page.columns!.slice(
    0,
    page.columns!.findIndex(({ name }) => name === "start"),
  );
  const state = ({ stale }: LineRow) =>
    stale ? <span class="badge">stopped</span> : <span class="badge good">recording</span>;
  const columns: Column<LineRow>[] = [
    ["state", (row) => isLatest && state(row)],
    ...names.map(({ name, type }): Column<LineRow> => [name, (row) => cellText(row[name], type)]),
    ["age", (row) => ageText(BigInt(row.age))],
    ["last sample", (row) => readableTime(row.last_sample)],
    ["behind the newest", (row) => behind(row) > 0n && readableLength(behind(row))],
  ];
  return <Table label="Status" columns={columns} rows={rows} />;
}

function summaryOf({ rows, version }: Page<LineRow>, isLatest: boolean): string {
  if (!isLatest) return `As of v${version}. Later commits may hold later samples.`;
  const stopped = rows.filter(({ stale }) => stale).length;
  return `${stopped} of ${counted(rows.length, "line")} stopped`;
}

export function Status({ scope }: { scope: Scope }) {
  const { view, change } = scope;
  const isLatest = view.asOf === undefined || scope.isLatest;
  // Ages are of now, so unlike the other panels this one follows new commits.
  const snapshot = {
    ...snapshotParams(scope),
    ...(view.asOf === undefined && { as_of: undefined, commit_id: undefined }),
  };
  const urlFor = (max_age: string): string =>
    urlOf("status", { ...snapshot, select: view.selectors, max_age, brief: true });
  const answer = useAnswer(urlFor(maxAgeOf(view)), { load: getPages<LineRow>, isLive: true });
  const setMaxAge = async ([text]: string[]): Promise<void> => {
    if (text) await getJson(urlFor(text));
    change({ maxAge: text || undefined });
  };
  return (
    <div class="stack">
      <Loaded answer={answer} what="the status" isEmpty={hasNoRows}>
        {(page) =>
          page.rows.length === 0 ? (
            <Notice title="No line to report on">No matching patch has an absolute time.</Notice>
          ) : (
            <>
              <Lines page={page} isLatest={isLatest} />
              <Remainder page={page} noun="line" />
            </>
          )
        }
      </Loaded>
      <div class="pager">
        <span class="muted">{answer.data && summaryOf(answer.data, isLatest)}</span>
        <TextForm key={view.maxAge} onText={setMaxAge}>
          <label class="muted">
            Stopped if silent for <input defaultValue={maxAgeOf(view)} size={4} />
          </label>
        </TextForm>
      </div>
    </div>
  );
}
