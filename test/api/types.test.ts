import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { publicDeclarations } from "./declarations.js";

test("the public types are as pinned", async () => {
  const dist = fileURLToPath(new URL("../../dist", import.meta.url));
  await expect(await publicDeclarations(dist)).toMatchFileSnapshot("public.d.ts");
});
