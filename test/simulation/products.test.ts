import fc from "fast-check";
import { expect, test } from "vitest";
import { productSchedules, simulateProducts } from "./products.js";

test("racing, failing jobs leave a product that one more pass makes right", {
  timeout: 0,
}, async () => {
  let makers = 0;
  const property = fc.asyncProperty(productSchedules, async (schedule) => {
    makers += await simulateProducts(schedule);
  });
  await fc.assert(property, { numRuns: 6, endOnFailure: true });
  expect(makers).toBeGreaterThan(3);
});
