import { formatBytes } from "../../src/wording.js";
import { getPages, urlOf } from "../api.js";
import { toTheSecond } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import { pinParams, type Scope } from "../state/view.js";
import { Loaded, Notice } from "./states.js";
import { type Column, Remainder, Table } from "./table.js";

interface Failure {
  source_path: string;
  mtime_ns: string | null;
  size_bytes: number | null;
  reason: string;
}

const COLUMNS: Column<Failure>[] = [
  ["file", (file) => file.source_path, "prose"],
  ["reason", (file) => file.reason, "prose"],
  ["size", ({ size_bytes }) => size_bytes !== null && formatBytes(size_bytes)],
  ["modified", ({ mtime_ns }) => mtime_ns && toTheSecond(mtime_ns)],
];

/** Failed files come first, so that a folder of logs and notes cannot crowd them out. */
async function loadFailures(url: string, signal: AbortSignal) {
  const failed = await getPages<Failure>(url, signal);
  if (failed.next !== null) return failed;
  const all = await getPages<Failure>(`${url}&unknown=true`, signal);
  const listed = new Set(failed.rows.map((row) => JSON.stringify(row)));
  const unknown = all.rows.filter((row) => !listed.has(JSON.stringify(row)));
  return { ...all, rows: [...failed.rows, ...unknown] };
}

export function Failures({ scope }: { scope: Scope }) {
  const answer = useAnswer(urlOf("failures", pinParams(scope.pin)), { load: loadFailures });
  return (
    <Loaded answer={answer} what="the failed files">
      {(page) =>
        page.rows.length === 0 ? (
          <Notice title="No file has failed">Every file that was scanned could be read.</Notice>
        ) : (
          <>
            <Table label="Failed files" columns={COLUMNS} rows={page.rows} />
            <Remainder page={page} noun="file" />
          </>
        )
      }
    </Loaded>
  );
}
