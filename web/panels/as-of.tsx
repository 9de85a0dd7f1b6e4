import { useRef, useState } from "preact/hooks";
import { NS_PER_MS, parseTime } from "../../src/model/time.js";
import { counted } from "../../src/wording.js";
import { getJson, getPages, type Page, urlOf } from "../api.js";
import { readableTime } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import type { Scope } from "../state/view.js";
import { Loaded } from "./states.js";
import { TextForm } from "./text-form.js";

interface CommitRow {
  version: number;
  time: string;
  operation: string;
  patches: number;
}

interface Tag {
  name: string;
  version: number;
}

interface HistoryProps {
  scope: Scope;
  choose(asOf?: string): void;
}

/** Rounded up, so that as of this time the commit has been made. */
const commitTime = (time: string): string =>
  readableTime(Number((parseTime(time)! + NS_PER_MS - 1n) / NS_PER_MS));

/** One page of the log, and a button that adds the next. */
function Commits(props: HistoryProps & { tags: Tag[]; cursor?: string }) {
  const { scope, choose, tags, cursor } = props;
  const [showsOlder, setShowsOlder] = useState(false);
  const log = useAnswer<Page<CommitRow>>(urlOf("log", { cursor }));
  const commit = ({ version, time, operation, patches }: CommitRow) => {
    const isKept =
      version >= scope.pin.oldest_version || tags.some((tag) => tag.version === version);
    return (
      <button
        key={version}
        type="button"
        class="commit"
        aria-current={version === scope.pin.version}
        disabled={!isKept}
        onClick={() => choose(String(version))}
      >
        <strong>v{version}</strong> <span>{commitTime(time)}</span> <span>{operation}</span>{" "}
        <span class="muted">{isKept ? patches > 0 && counted(patches, "patch") : "vacuumed"}</span>
      </button>
    );
  };
  return (
    <Loaded answer={log} what="the commits">
      {({ rows, next }) => (
        <>
          {rows.map(commit)}
          {next !== null &&
            (showsOlder ? (
              <Commits {...props} cursor={next} />
            ) : (
              <button type="button" onClick={() => setShowsOlder(true)}>
                Show more of the {counted(rows.at(-1)!.version, "older commit")}
              </button>
            ))}
        </>
      )}
    </Loaded>
  );
}

function History({ scope, choose }: HistoryProps) {
  const tags = useAnswer(urlOf("tags"), { load: getPages<Tag> }).data?.rows ?? [];
  const go = async ([text = ""]: string[]): Promise<void> => {
    const isTag = tags.some(({ name }) => name === text);
    const version = isTag ? undefined : /^v(\d+)(?:\s|$)/i.exec(text)?.[1];
    const asOf = version ?? (text === "" || (text === "latest" && !isTag) ? undefined : text);
    await getJson(urlOf("snapshot", { as_of: asOf }));
    choose(asOf);
  };
  return (
    <>
      <TextForm onText={go}>
        <input aria-label="Version, time or tag" placeholder="Version, time or tag" />
        <button type="submit">Go</button>
        <button type="button" onClick={() => choose()}>
          Latest
        </button>
      </TextForm>
      <div class="chips">
        {tags.map(({ name, version }) => (
          <button
            key={name}
            type="button"
            title={`Version ${version}`}
            onClick={() => choose(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <Commits scope={scope} choose={choose} tags={tags} />
    </>
  );
}

export function AsOfPicker({ scope, refresh }: { scope: Scope; refresh(): void }) {
  const { view, pin, isLatest, change } = scope;
  const popover = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  const choose = (asOf?: string): void => {
    popover.current!.hidePopover();
    change({ asOf });
    refresh();
  };
  return (
    <>
      <button type="button" class={view.asOf === undefined ? "" : "past"} popovertarget="history">
        As of v{pin.version}
        {isLatest && ", latest"} ▾
      </button>
      <div
        id="history"
        popover="auto"
        ref={popover}
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && <History key={pin.commit_id} scope={scope} choose={choose} />}
      </div>
    </>
  );
}
