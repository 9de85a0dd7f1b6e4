import { expect, test } from "vitest";
import { spoolhouse } from "../support/cli.js";
import { scratchLocation } from "../support/stores.js";

async function succeed(args: string[], input?: string): Promise<string> {
  const { status, stdout, stderr } = await spoolhouse(args, { input });
  expect(status, stderr).toBe(0);
  return stdout;
}

const json = async (...args: string[]) => JSON.parse(await succeed([...args, "--format", "json"]));

test("a chain is recorded, shown, tagged and invalidated", async () => {
  const index = scratchLocation();
  const record = '{"source_path": "a.h5"}';
  await succeed(["sets", "create", index, "raw"]);
  await succeed(["append", index, "-", "--set", "raw"], record);
  const analyser = ["--analyser", "xc", "--analyser-version", "1.2", "--parameters", '{"lag": 5}'];
  await succeed(["sets", "create", index, "xcorr", "--source", "a.h5", ...analyser]);
  await succeed(["sets", "create", index, "fk", "--from", "raw,xcorr"]);
  expect(await json("sets", "show", index, "xcorr")).toMatchObject({
    analyser: "xc",
    analyser_version: "1.2",
    parameters: { lag: 5 },
    sources: [{ base_uri: null, source_path: "a.h5", stale: false }],
    ancestors: ["raw"],
    descendants: ["fk"],
  });
  await succeed(["tags", "create", index, "paper"]);
  expect(await json("tags", "list", index)).toMatchObject([{ name: "paper", version: 4 }]);

  const invalidate = ["sets", "invalidate", index, "xcorr", "--reason", "bad\u001b[2J filter"];
  expect(await succeed([...invalidate, "--dry-run"])).toBe(
    "Would invalidate 2 sets:\n  xcorr\n  fk\n",
  );
  expect(await succeed(invalidate)).toMatch(/^Invalidated 2 sets as version 6/);
  expect(await succeed(invalidate)).toContain("invalid already");
  const shown = await succeed(["sets", "show", index, "xcorr"]);
  expect(shown).toContain("reason         bad\\u001b[2J filter\n");
  expect(shown).toContain("Made from:\nxcorr (invalid)\n└─ raw\n\nUsed to make:\n");
  expect(await succeed(["sets", "list", index, "--format", "mermaid"])).toContain(
    '  s1["xcorr<br>(invalid)"]:::invalid\n  s0 --> s1\n',
  );
  expect(await succeed(["sets", "list", index, "--as-of", "paper", "--format", "tree"])).toBe(
    "raw\n├─ xcorr\n│  └─ fk\n└─ fk\n",
  );

  const refused: [args: string[], message: string][] = [
    [["append", index, "-", "--set", "fk"], "has been invalid since"],
    [["sets", "create", index, "more", "--from", "fk"], "has been invalid since"],
    [["sets", "create", index, "more", "--parameters", "{}"], "Add --analyser"],
    [["sets", "create", index, "more", "--parameters", "lag=5"], "Give a JSON object"],
    [["sets", "create", index, "more", "--parameters", '{"n": 9007199254740993}'], "too large"],
    [["sets", "show", index, "xcor"], 'The nearest is "xcorr"'],
  ];
  for (const [args, message] of refused) {
    expect(await spoolhouse(args, { input: record })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
  await succeed(["tags", "delete", index, "paper"]);
  expect(await json("tags", "list", index)).toEqual([]);
});
