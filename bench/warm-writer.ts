/** Commits each range of patches that it is sent, one by one, and answers with the CPU that took. */
import { openIndex } from "spoolhouse";
import { patchAt } from "./workload.js";

const opened = openIndex(process.argv[2]!);

process.on("message", async ([from, to]: [number, number]) => {
  const index = await opened;
  const before = process.cpuUsage();
  for (let n = from; n < to; n++) await index.append([patchAt(n)]);
  const { user, system } = process.cpuUsage(before);
  process.send!((user + system) / 1000);
});
