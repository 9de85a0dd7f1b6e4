/** What a scan tells the user about sources that it read, but perhaps not as they would want. */
import { covers } from "../formats/layouts/patterns.js";
import type { Layout } from "../formats/layouts/schema.js";
import { hasUnknownZone } from "../model/local-time.js";
import type { Attr, StoredRecord } from "../model/record.js";
import { formatDuration, formatTime, parseDuration, parseTime } from "../model/time.js";
import { quoted } from "../wording.js";
import { patternAttrsFor } from "./path-attrs.js";
import { adviceFor } from "./unknown-files.js";

export interface ScanWarning {
  /** Such as `local-time`, or `overridden:` and the attr's name. A job warns of each topic once. */
  topic: string;
  /** The first source that shows it, or else the folder that was scanned. */
  path: string;
  message: string;
}

export interface WarningOptions {
  /** Told of local times that have no zone, of appended records that were replaced, and the like. */
  onWarning?: (warning: ScanWarning) => void;
}

const BARE_FORMATS = ["MAT", "NPY"];

/** Is shown each path, and at the end warns of the layouts that cover none of them. */
export function layoutWatcher(layouts: readonly Layout[], { onWarning }: WarningOptions) {
  let idle = layouts.map((layout) => ({ layout, takes: covers(layout) }));
  return {
    see(path: string): void {
      if (idle.length > 0) idle = idle.filter(({ takes }) => !takes(path));
    },
    end(path: string): void {
      for (const {
        layout: { name, paths },
      } of idle) {
        const message = `the layout ${quoted(name)} covers no file: no path ends like ${JSON.stringify(paths)}.`;
        onWarning?.({ topic: `idle-layout:${name}`, path, message });
      }
    },
  };
}

/** Passes on only the first warning of each topic. */
export function oncePerTopic({ onWarning }: WarningOptions): (warning: ScanWarning) => void {
  const topics = new Set<string>();
  return (warning) => {
    if (!topics.has(warning.topic)) onWarning?.(warning);
    topics.add(warning.topic);
  };
}

/** Gives a function that is to be shown each scanned record. */
export function warner(options: WarningOptions, rememberedPattern = "") {
  const patternAttrs = patternAttrsFor(rememberedPattern);
  const warn = oncePerTopic(options);
  return (record: StoredRecord): void => {
    const { source_path: path, attrs = {} } = record;
    if (hasUnknownZone(record)) {
      const message =
        `${path} keeps local time and names no zone, so it and any like it are shown as if in UTC. ` +
        "Give the zone with --time-zone, as in Europe/Amsterdam or +01:00.";
      warn({ topic: "local-time", path, message });
    }
    if (record.dims?.includes("dim_0") && BARE_FORMATS.includes(record.source_format!)) {
      const message = `${path} does not say what its axes are, so it has no times. ${adviceFor(path)}`;
      warn({ topic: "bare-array", path, message });
    }
    if (attrs.hidden_gaps !== undefined) {
      const message =
        `${path} has too many gaps to index, so \`gaps\` and \`coverage\` do not show them. Its samples ` +
        "keep their true times. The selector hidden_gaps=1.. finds every such file.";
      warn({ topic: "hidden-gaps", path, message });
    }
    for (const [name, value] of patternAttrs(path)) {
      if (!Object.hasOwn(attrs, name) || isSame(attrs[name]!, value)) continue;
      const message =
        `the remembered path pattern ${quoted(rememberedPattern)} overrides ${name} with ` +
        `${quoted(value)} in ${path}, which itself says ${quoted(textOf(attrs[name]!))}, and perhaps ` +
        "in other files. --path-pattern '' forgets the pattern.";
      warn({ topic: `overridden:${name}`, path, message });
    }
  };
}

function textOf(attr: Attr): string {
  if (typeof attr !== "object") return String(attr);
  if (attr.kind === "time") return formatTime(attr.value);
  return attr.kind === "duration" ? formatDuration(attr.value) : String(attr.value);
}

/** A path holds only text, so `007` there is the number 7 in a file. */
function isSame(own: Attr, text: string): boolean {
  if (typeof own !== "object" || own.kind === "unit") return textOf(own) === text;
  if (own.kind === "time") return own.value === parseTime(text);
  if (own.kind === "duration") return own.value === parseDuration(text);
  return Number(own.value) === Number(text);
}
