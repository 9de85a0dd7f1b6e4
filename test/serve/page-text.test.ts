/** Text that the page reads from people, and writes into selectors, URLs and commands. */
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSelector } from "../../src/read/selectors/parse.js";
import { commandFor } from "../../web/state/command.js";
import { equals, findSelector } from "../../web/state/selectors.js";
import { splitNumber, splitSelectors } from "../../web/state/typed-text.js";
import { readView, writeView } from "../../web/state/view.js";

const awkward = fc.string({ unit: fc.constantFrom(..."a1 \n'\"\\$`*?[],.=~!<>-#&%+é") });

test("the page's selectors match exactly the text that was picked", () => {
  const property = fc.property(awkward, awkward, awkward, (name, text, other) => {
    const terms = [{ type: "value", value: { text } }];
    expect(parseSelector(equals(name, text))).toEqual({ name, negated: false, terms });
    const ticked = findSelector([equals(name, text, other)], name, () => true);
    expect(ticked!.terms).toEqual([...terms, { type: "value", value: { text: other } }]);
  });
  fc.assert(property, { numRuns: 1000 });
});

test("the page's URL and its command both carry any selectors unchanged", () => {
  const property = fc.property(fc.array(awkward, { minLength: 1 }), (selectors) => {
    const view = { ...readView("?as_of=v 1"), selectors };
    expect(readView(writeView(view))).toEqual(view);
    const script = `spoolhouse() { printf '%s\\0' "$@"; }; ${commandFor({ view, pin: { version: 1 } }, "select", "my index")}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0").slice(0, -1);
    expect(words).toEqual(
      selectors.some((selector) => selector.startsWith("-"))
        ? ["select", "--as-of", "1", "--", "my index", ...selectors]
        : ["select", "my index", ...selectors, "--as-of", "1"],
    );
  });
  fc.assert(property, { numRuns: 40 });
});

test.each([
  ["'station=ARM*'", ["station=ARM*"]],
  ['station="ARM 1"  shot=3..7', ["station=ARM 1", "shot=3..7"]],
  ["time=2024-01-01 12:00.. distance=1..9 ft", ["time=2024-01-01 12:00..", "distance=1..9 ft"]],
  ["station!=S1 size_bytes<5000", ["station!=S1", "size_bytes<5000"]],
  ["shot!=1 size_bytes>=5", ["shot!=1", "size_bytes>=5"]],
  ["station!=S1 S2", ["station!=S1", "S2"]],
  ["station = A, B shot=1 .. 5", ["station = A, B", "shot=1 .. 5"]],
  ["‘tag!=a’ \\\n tag~^b\\d", ["tag!=a", "tag~^b\\d"]],
])("%j is typed for %j", (text, selectors) => {
  expect(splitSelectors(text)).toEqual(selectors);
});

test.each([
  ["1,000", 1000, ""],
  ["0,5 km", 0.5, "km"],
  [".5", 0.5, ""],
  ["−1e3ft", -1000, "ft"],
])("%j in a range box is %d", (text, value, units) => {
  const read = splitNumber(text)!;
  expect([Number(read.number), read.units]).toEqual([value, units]);
});
