import { useRef, useState } from "preact/hooks";
import { counted } from "../../src/wording.js";
import { getPages, type Page, urlOf } from "../api.js";
import { readableTime } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import type { Scope } from "../state/view.js";
import { Loaded } from "./states.js";
import { TextForm } from "./text-form.js";

export interface CommitRow {
  version: number;
  time: string;
  operation: string;
  patches: number;
}

interface Tag {
  name: string;
  version: number;
}

function History({ current, choose }: { current: number; choose(asOf?: string): void }) {
  const log = useAnswer<Page<CommitRow>>(urlOf("log"));
  const tags = useAnswer(urlOf("tags"), getPages<Tag>);
  return (
    <>
      <TextForm onText={([text]) => choose(text || undefined)}>
        <input aria-label="Version, time or tag" placeholder="Version, time or tag" />
        <button type="submit">Go</button>
        <button type="button" onClick={() => choose()}>
          Latest
        </button>
      </TextForm>
      <div class="chips">
        {tags.data?.rows.map(({ name, version }) => (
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
      <Loaded answer={log} what="the commits">
        {({ rows }) =>
          rows.map(({ version, time, operation, patches }) => (
            <button
              key={version}
              type="button"
              class="commit"
              aria-current={version === current}
              onClick={() => choose(String(version))}
            >
              <strong>v{version}</strong> <span>{readableTime(time.slice(0, 19))}</span>{" "}
              <span>{operation}</span>{" "}
              <span class="muted">{patches > 0 && counted(patches, "patch")}</span>
            </button>
          ))
        }
      </Loaded>
    </>
  );
}

export function AsOfPicker({ scope, refresh }: { scope: Scope; refresh(): void }) {
  const { view, version, change } = scope;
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
        As of {view.asOf === undefined ? `v${version}, latest` : `v${version}`} ▾
      </button>
      <div
        id="history"
        popover="auto"
        ref={popover}
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && <History current={version} choose={choose} />}
      </div>
    </>
  );
}
