/** What the snapshot and overview routes send to the web page. */

export interface Pin {
  version: number;
  commit_id: string;
  /** Vacuum has removed those before it, except any with a tag. */
  oldest_version: number;
  latest_version: number;
}

export interface Overview {
  /** Both are null unless only this machine can ask. */
  location: string | null;
  archive: string | null;
  version: number;
  patches: number;
  failed_sources: number;
  parts: number;
}
