import { Tinypool } from "tinypool";
import { type BlockJob, binBlock } from "./bin-block.js";

export default function work(job: BlockJob): unknown {
  const binned = binBlock(job);
  const arrays = [binned.values, binned.flags, ...binned.ends];
  return Tinypool.move({
    [Tinypool.transferableSymbol]: arrays.map(({ buffer }) => buffer),
    [Tinypool.valueSymbol]: binned,
  } as never);
}
