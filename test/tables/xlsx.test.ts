/** test/peers/libreoffice.test.ts checks the cells. */
import { expect, test } from "vitest";
import { formatTable } from "../../src/tables/formats.js";
import { type Table, tableOf } from "../../src/tables/table.js";

async function write(table: Table) {
  for await (const _ of formatTable(table, "xlsx"));
}

test("what a spreadsheet cannot hold is refused, not cut short", async () => {
  await write(tableOf({ note: "str" }, [{ note: "x".repeat(32_767) }]));
  await expect(write(tableOf({ note: "str" }, [{ note: "x".repeat(32_768) }]))).rejects.toThrow(
    'A value of "note" is longer than the 32,767 characters',
  );
  const columns = Array.from({ length: 16_385 }, (_, i) => [`c${i}`, "int"]);
  await expect(write(tableOf(Object.fromEntries(columns), []))).rejects.toThrow("16,384 columns");
});

test("rows are read only as the bytes are, and no more once the reader stops", async () => {
  let isReading = false;
  function* endless() {
    isReading = true;
    try {
      for (let shot = 0; ; shot++) yield { shot };
    } finally {
      isReading = false;
    }
  }
  let bytes = 0;
  for await (const chunk of formatTable(tableOf({ shot: "int" }, endless()), "xlsx")) {
    bytes += chunk.length;
    if (bytes < 50_000) continue;
    expect(isReading).toBe(true);
    break;
  }
  await expect.poll(() => isReading).toBe(false);
});
