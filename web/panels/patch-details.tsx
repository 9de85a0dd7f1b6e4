import { formatTime } from "../../src/model/time.js";
import { counted, formatBytes } from "../../src/wording.js";
import { getPages, urlOf } from "../api.js";
import { toTheSecond } from "../format.js";
import { equals } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { type PatchId, type Scope, snapshotParams } from "../state/view.js";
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

function PatchFacts({ patch }: { patch: Patch | undefined }) {
  if (!patch) return <Notice title="This patch is not among those selected" />;
  const coords = Object.entries(patch.coords).map(
    ([name, coord]): Fact => [name, coordText(coord)],
  );
  const attrs = Object.entries(patch.attrs).map(([name, attr]): Fact => [name, attrText(attr)]);
  return (
    <>
      <Facts facts={sourceFacts(patch)} />
      <Facts title="Coordinates" facts={coords} />
      <Facts title="Attributes" facts={attrs} />
    </>
  );
}

export function PatchDetails({ scope, id }: { scope: Scope; id: PatchId }) {
  const [path, patchId] = id;
  const identity = [equals("source_path", path), equals("source_patch_id", patchId)];
  // The filters too, since an observation shows only to a query that asks for observations.
  const params = { ...snapshotParams(scope), select: [...scope.view.selectors, ...identity] };
  const answer = useAnswer(urlOf("patches", params), { load: getPages<Patch> });
  return (
    <Details title={path} close={() => scope.change({ patch: undefined })}>
      <Loaded answer={{ ...answer, lastData: answer.data }} what="the patch">
        {({ rows }) => <PatchFacts patch={rows.find((patch) => hasId(patch, id))} />}
      </Loaded>
    </Details>
  );
}
