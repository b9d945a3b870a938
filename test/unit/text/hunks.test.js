import assert from "node:assert/strict";
import fc from "fast-check";
import { hunksOf, withHunks } from "../../../src/text/hunks.ts";

const listed = (before, after) => hunksOf(before, after).map((hunk) => Object.values(hunk).join(" "));
const rowsOf = (text) => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];

describe("the hunks between two texts", () => {
  it("are runs of changed lines, numbered from 1 on both sides", () => {
    assert.deepEqual(hunksOf("a\nb\nc\n", "a\nB\nB2\nc\n"), [{ oldLine: 2, oldCount: 1, newLine: 2, newCount: 2 }]);
    assert.deepEqual(listed("a\nb\nc\nd\n", "x\na\nb\nd\ny\n"), ["1 0 1 1", "3 1 4 0", "5 0 5 1"]);
    assert.deepEqual(listed("a\nb\nc\n", "a\r\nb\nc"), ["1 1 1 1", "3 1 3 1"]);
    assert.deepEqual(listed("", "a\n"), ["1 0 1 1"]);
    assert.deepEqual(listed("a", "a"), []);
  });

  it("put a new function after the closing brace of the one above", () => {
    assert.deepEqual(listed("f {\n}\n", "f {\n}\n\ng {\n}\n"), ["3 0 3 3"]);
  });

  it("can be chosen one by one", () => {
    const [before, after] = ["\ufeffa\r\nb\nc\rd", "\ufeffA\r\nb\nc\rd\r\ne"];
    const only = (line) => withHunks(before, after, ({ newLine }) => newLine === line);
    assert.deepEqual([only(1), only(4)], ["\ufeffA\r\nb\nc\rd", "\ufeffa\r\nb\nc\rd\r\ne"]);
  });

  it("give exactly the chosen lines of random texts", () => {
    const text = fc.string({
      unit: fc.constantFrom("a", "b", "\n", "\n", "\r\n", "\r", "\ufeff"),
      maxLength: 60,
      size: "max",
    });
    const property = fc.property(text, text, fc.nat(), (before, after, bits) => {
      const isKept = (_, index) => Boolean((bits >> index) & 1);
      const expected = rowsOf(before);
      for (const { oldLine, oldCount, newLine, newCount } of hunksOf(before, after).filter(isKept).reverse())
        expected.splice(oldLine - 1, oldCount, ...rowsOf(after).slice(newLine - 1, newLine - 1 + newCount));
      assert.deepEqual(rowsOf(withHunks(before, after, isKept)), expected);
      assert.deepEqual([withHunks(before, after, () => true), withHunks(before, after, () => false)], [after, before]);
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });

  it("stay small beside more moved lines than the shortest diff can follow", () => {
    const code = (name, count) => Array.from({ length: count }, (_, index) => `${name}${index} {\n}\n`).join("");
    const [moved, kept] = [code("moved", 3000), code("kept", 5000)];
    const [before, after] = [moved + kept, kept.replace("kept2500 {\n}", "kept2500 {\n};") + moved];
    assert.deepEqual(
      hunksOf(before, after).map(({ oldCount, newCount }) => [oldCount, newCount]),
      [
        [6000, 0],
        [1, 1],
        [0, 6000],
      ],
    );
    assert.equal(
      withHunks(before, after, () => true),
      after,
    );
  });
});
