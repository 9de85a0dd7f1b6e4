/** The pieces of the spools that were last counted or indexed, so that `spool[i]` seldom plans. */
import { LRUCache } from "lru-cache";
import { inGroups, type Piece } from "../piece.js";
import { atPositions, boundsOf, type Positions } from "./positions.js";

/** Consecutive pieces of a plan. */
interface Kept {
  /** The position of the first. */
  from: number;
  pieces: Piece[];
  reachesEnd: boolean;
}

/** Plans all the pieces, from the first. */
type Planner = () => AsyncIterable<Piece[]>;

const membersIn = (pieces: readonly Piece[]): number =>
  pieces.reduce((sum, { members }) => sum + members.length, 0);

/** Each plan has a token, which names its selection, snapshot and steps. */
export class KeptPlans {
  readonly #maxMembers: number;
  readonly #kept: LRUCache<string, Kept>;

  /** `maxMembers` is for one plan. */
  constructor(maxMembers = 100_000) {
    this.#maxMembers = maxMembers;
    this.#kept = new LRUCache({
      maxSize: 2 * maxMembers,
      sizeCalculation: ({ pieces }) => Math.ceil(maxMembers / 100) + membersIn(pieces),
    });
  }

  /** A plan that is too long to keep has its first pieces kept. */
  async count(token: string, plan: Planner): Promise<number> {
    const known = this.#kept.get(token);
    if (known?.reachesEnd) return known.from + known.pieces.length;
    const pieces: Piece[] = [];
    let [count, members] = [0, 0];
    for await (const group of plan()) {
      count += group.length;
      if (members >= this.#maxMembers) continue;
      pieces.push(...group);
      members += membersIn(group);
    }
    this.#kept.set(token, { from: 0, pieces, reachesEnd: pieces.length === count });
    return count;
  }

  async *at(token: string, plan: Planner, positions: Positions): AsyncIterable<Piece[]> {
    const [first, last] = boundsOf(positions);
    const holdsAll = (kept: Kept | undefined): kept is Kept =>
      !!kept && kept.from <= first && (kept.reachesEnd || last < kept.from + kept.pieces.length);
    let kept = this.#kept.get(token);
    // Whoever asks for a few pieces far from the start is likely to ask for their neighbours next.
    if (!holdsAll(kept) && last - first < first) {
      kept = await this.#around(first, plan);
      this.#kept.set(token, kept);
    }
    if (!holdsAll(kept)) return yield* atPositions(plan(), positions);
    const wanted = kept.pieces.slice(first - kept.from, last + 1 - kept.from);
    yield* atPositions(inGroups(wanted), positions, first);
  }

  /** It plans no further past the position than it had to plan to reach it. */
  async #around(position: number, plan: Planner): Promise<Kept> {
    const groups: Piece[][] = [];
    let [from, to, members, reachesEnd] = [0, 0, 0, true];
    for await (const group of plan()) {
      if (to > position && (to > 2 * position || members >= this.#maxMembers)) {
        reachesEnd = false;
        break;
      }
      groups.push(group);
      to += group.length;
      members += membersIn(group);
      while (to <= position && members > this.#maxMembers / 2) {
        const dropped = groups.shift()!;
        from += dropped.length;
        members -= membersIn(dropped);
      }
    }
    return { from, pieces: groups.flat(), reachesEnd };
  }
}
