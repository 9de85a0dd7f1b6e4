/** The parameters of fdsnws-availability 1.0: for the parser, the WADL and the OpenAPI document. */

export const METHODS = ["query", "extent"] as const;

export type Method = (typeof METHODS)[number];

export interface Parameter {
  name: string;
  short?: string;
  type: "string" | "dateTime" | "float" | "int" | "boolean";
  about: string;
  options?: readonly string[];
  default?: string;
}

export const FORMATS = ["text", "geocsv", "json", "request"] as const;

const DEFAULT_ORDER = "nslc_time_quality_samplerate";

const LIST = "Codes, separated by commas, with the wildcards * and ?.";

export function parametersOf(method: Method): Parameter[] {
  const byCount = method === "extent" ? ["timespancount", "timespancount_desc"] : [];
  const queryOnly: Parameter[] = [
    { name: "mergegaps", type: "float", about: "Join spans at most this many seconds apart." },
    { name: "show", type: "string", about: "Add a column.", options: ["latestupdate"] },
  ];
  return [
    { name: "network", short: "net", type: "string", about: LIST },
    { name: "station", short: "sta", type: "string", about: LIST },
    { name: "location", short: "loc", type: "string", about: `${LIST} The blank code is --.` },
    { name: "channel", short: "cha", type: "string", about: LIST },
    { name: "quality", type: "string", about: LIST },
    { name: "starttime", short: "start", type: "dateTime", about: "Spans are trimmed here. UTC." },
    { name: "endtime", short: "end", type: "dateTime", about: "Spans are trimmed here. UTC." },
    {
      name: "merge",
      type: "string",
      about: "One or more, separated by commas.",
      options: ["samplerate", "quality", "overlap"],
    },
    ...(method === "query" ? queryOnly : []),
    {
      name: "orderby",
      type: "string",
      about: "The order of the rows.",
      options: [DEFAULT_ORDER, "latestupdate", "latestupdate_desc", ...byCount],
      default: DEFAULT_ORDER,
    },
    { name: "limit", type: "int", about: "Only the first rows." },
    {
      name: "includerestricted",
      type: "boolean",
      about: "Has no effect, since no data are restricted.",
      options: ["true", "false"],
      default: "false",
    },
    { name: "format", type: "string", about: "The format.", options: FORMATS, default: "text" },
    {
      name: "nodata",
      type: "int",
      about: "The status when nothing matches.",
      options: ["204", "404"],
      default: "204",
    },
  ];
}
