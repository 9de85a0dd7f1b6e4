import { formatTime } from "../../src/model/time.js";
import { counted, formatBytes } from "../../src/wording.js";
import { getPages, urlOf } from "../api.js";
import { toTheSecond } from "../format.js";
import { equals } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { type PatchId, type Scope, snapshotParams } from "../state/view.js";
import { type CorrectionRow, loadCorrections } from "./corrections.js";
import { Details, type Fact, Facts } from "./details.js";
import { attrText, type Coord, hasId, type Patch, valueText } from "./patch.js";
import { Loaded, Notice } from "./states.js";

function coordText({ kind, min, max, step, count, units }: Coord): string {
  const stepText = step != null && valueText(kind === "time" ? "duration" : kind, step, units);
  const to = kind === "time" ? " to\n" : " to ";
  const range = min !== undefined && valueText(kind, min) + to + valueText(kind, max, units);
  const sampling = [count !== undefined && counted(count, "value"), stepText && `step ${stepText}`];
  return [range, sampling.filter(Boolean).join(", ")].filter(Boolean).join("\n");
}

function sourceFacts(patch: Patch): Fact[] {
  const { source_format, format_version = "", size_bytes, mtime_ns } = patch;
  return [
    ["patch id", patch.source_patch_id],
    ["base URI", patch.base_uri],
    ["format", source_format && `${source_format} ${format_version}`],
    ["size", size_bytes === undefined ? undefined : formatBytes(size_bytes)],
    ["modified", mtime_ns && toTheSecond(formatTime(BigInt(mtime_ns)))],
    ["set", patch.set],
    ["condition", patch.condition],
    ["dims", patch.dims?.join(", ")],
    ["shape", patch.shape?.join(" × ")],
  ];
}

/** With the file's own value wherever that differs. */
function comparedFacts<T>(
  now: Record<string, T>,
  own: Record<string, T>,
  text: (value: T) => string,
) {
  const names = [...new Set([...Object.keys(now), ...Object.keys(own)])].sort();
  return names.map((name): Fact => {
    const [shown, inFile] = [now, own].map((values) =>
      Object.hasOwn(values, name) ? text(values[name]!) : "nothing",
    );
    const space = inFile!.includes("\n") ? "\n" : " ";
    return [name, shown, shown !== inFile && `In the file:${space}${inFile}`];
  });
}

interface Described {
  patch: Patch | undefined;
  /** As its file has it, if it was corrected. */
  own?: Patch | undefined;
  corrections?: CorrectionRow[];
}

function PatchFacts({ patch, own = patch, corrections = [] }: Described) {
  if (!patch || !own) return <Notice title="This patch is not among those selected" />;
  const reasons = corrections.map(
    ({ id, reason, changes }): Fact => [`no. ${id}`, [reason, ...changes].join("\n")],
  );
  return (
    <>
      <Facts facts={sourceFacts(patch)} />
      <Facts title="Corrections" facts={reasons} />
      <Facts title="Coordinates" facts={comparedFacts(patch.coords, own.coords, coordText)} />
      <Facts title="Attributes" facts={comparedFacts(patch.attrs, own.attrs, attrText)} />
    </>
  );
}

export function PatchDetails({ scope, id }: { scope: Scope; id: PatchId }) {
  const [path, patchId] = id;
  const identity = [equals("source_path", path), equals("source_patch_id", patchId)];
  const urlFor = (select: string[], uncorrected?: true): string =>
    urlOf("patches", { ...snapshotParams(scope), select: [...select, ...identity], uncorrected });
  const load = async (url: string, signal: AbortSignal): Promise<Described> => {
    const find = async (asked: string) =>
      (await getPages<Patch>(asked, signal)).rows.find((row) => hasId(row, id));
    const patch = await find(url);
    if (!patch?.correction_ids) return { patch };
    const [own, { rows }] = await Promise.all([
      find(urlFor(patch.condition === undefined ? [] : ["condition=**"], true)),
      loadCorrections(scope, signal),
    ]);
    return {
      patch,
      own,
      corrections: rows.filter((row) => patch.correction_ids!.includes(row.id)),
    };
  };
  // The filters too, since an observation shows only to a query that asks for observations.
  const answer = useAnswer(urlFor(scope.view.selectors), { load });
  return (
    <Details title={path} close={() => scope.change({ patch: undefined })}>
      <Loaded answer={{ ...answer, lastData: answer.data }} what="the patch">
        {(described) => <PatchFacts {...described} />}
      </Loaded>
    </Details>
  );
}
