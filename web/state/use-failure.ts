import { useState } from "preact/hooks";
import { connection, isOutage } from "../api.js";
import { useEvent } from "./use-event.js";

/** Why an action failed. An outage is forgotten as soon as the server is back. */
export function useFailure<Failure extends { error: Error }>() {
  const [failure, setFailure] = useState<Failure | undefined>();
  useEvent(connection, "up", () => isOutage(failure?.error) && setFailure(undefined));
  return [failure, setFailure] as const;
}
