/** What the overview route sends to the web page. */
export interface Overview {
  /** Both are null unless only this machine can ask. */
  location: string | null;
  archive: string | null;
  version: number;
  patches: number;
  failed_sources: number;
  parts: number;
}
