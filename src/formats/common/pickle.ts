/** A name that Python would import. Here it is only text. */
export class Global {
  constructor(
    readonly module: string,
    readonly name: string,
  ) {}
}

/** A call that Python would make, and the state that it would then give to the result. */
export class Call {
  state?: Pickled;

  constructor(
    readonly callee: Global,
    readonly args: Pickled[],
  ) {}
}

/** Tuples and lists are arrays. Values may be shared or circular, so a walk over one needs a limit. */
export type Pickled =
  null | boolean | bigint | number | string | Pickled[] | Map<Pickled, Pickled> | Global | Call;

export class NotAPickle extends Error {}

/** Parses a protocol-0 pickle as data, in time and memory proportional to its length. */
export function parsePickle(bytes: Buffer): Pickled {
  const source = bytes.toString("latin1");
  const stack: Pickled[] = [];
  const marks: number[] = [];
  const memo = new Map<string, Pickled>();
  let at = 0;

  function need<T>(value: T | undefined | false): T {
    if (value === undefined || value === false) throw new NotAPickle(`bad pickle at byte ${at}`);
    return value;
  }
  function line(): string {
    const end = source.indexOf("\n", at);
    need(end >= 0);
    const text = source.slice(at, end);
    at = end + 1;
    return text;
  }
  function top(): Pickled {
    need(stack.length > (marks.at(-1) ?? 0));
    return stack.at(-1)!;
  }
  function pop(): Pickled {
    top();
    return stack.pop()!;
  }
  const popToMark = () => stack.splice(need(marks.pop()));

  for (;;) {
    switch (source[at++]) {
      case "(":
        marks.push(stack.length);
        break;
      case "t":
      case "l":
        stack.push(popToMark());
        break;
      case "d": {
        const items = popToMark();
        need(items.length % 2 === 0);
        stack.push(new Map(items.flatMap((key, i) => (i % 2 ? [] : [[key, items[i + 1]!]]))));
        break;
      }
      case "s": {
        const [value, key, target] = [pop(), pop(), top()];
        need(target instanceof Map && target).set(key, value);
        break;
      }
      case "a": {
        const [value, target] = [pop(), top()];
        need(Array.isArray(target) && target).push(value);
        break;
      }
      case "V":
        stack.push(unescaped(line()));
        break;
      case "I":
      case "L": {
        const digits = need(/^(-?\d{1,400})L?$/.exec(line())?.[1]);
        stack.push(digits === "00" || digits === "01" ? digits === "01" : BigInt(digits));
        break;
      }
      case "F":
        stack.push(Number(line().replace("inf", "Infinity")));
        break;
      case "N":
        stack.push(null);
        break;
      case "c":
        stack.push(new Global(line(), line()));
        break;
      case "R": {
        const [args, callee] = [pop(), pop()];
        stack.push(
          new Call(need(callee instanceof Global && callee), need(Array.isArray(args) && args)),
        );
        break;
      }
      case "b": {
        const [state, target] = [pop(), top()];
        need(target instanceof Call && target).state = state;
        break;
      }
      case "p":
        memo.set(line(), top());
        break;
      case "g": {
        const key = line();
        need(memo.has(key));
        stack.push(memo.get(key)!);
        break;
      }
      case ".":
        need(at === source.length && stack.length === 1);
        return pop();
      default:
        need(false);
    }
  }
}

function unescaped(text: string): string {
  return text.replace(/\\u([\da-f]{4})|\\U(0010[\da-f]{4}|000[\da-f]{5})/g, (_, short, long) =>
    String.fromCodePoint(Number.parseInt(short ?? long, 16)),
  );
}
