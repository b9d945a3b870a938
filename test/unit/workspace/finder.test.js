import assert from "node:assert/strict";
import fc from "fast-check";
import { finderIn } from "../../../src/text/finder.ts";

describe("finding many texts in one", () => {
  it("gives the same places through its index as without", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", "a", "b", "\n", "文"), minLength: 30, maxLength: 200 });
    const property = fc.asyncProperty(
      text,
      fc.nat(29),
      fc.integer({ min: 1, max: 12 }),
      async (whole, from, length) => {
        const [plain, indexed] = [await finderIn(whole, 1), await finderIn(whole, 1000)];
        for (const sought of [whole.slice(from, from + length), whole.slice(-length), "aaaaaab"]) {
          assert.deepEqual([...indexed(sought)], [...plain(sought)]);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
