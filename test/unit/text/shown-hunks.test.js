import assert from "node:assert/strict";
import fc from "fast-check";
import { shownHunks, withoutHunk } from "../../../src/text/shown-hunks.ts";

function dropped(before, after, line) {
  const hunk = shownHunks(before, after)(line);
  return hunk && withoutHunk(before, after, hunk);
}

describe("dropping the hunk that the editor shows at a line", () => {
  const lines = (text) => text && `${text.replaceAll(" ", "\n").replaceAll("_", " ")}\n`;
  for (const [name, before, after, line, expected] of [
    ["leaves the other hunks", "a keep b", "A keep B", 3, "A keep b"],
    ["finds none at an unchanged line", "a keep b", "A keep B", 2, undefined],
    ["finds none past the end", "a keep b", "A keep B", 40, undefined],
    ["finds a deletion from the line after it", "a gone b", "a b", 2, "a gone b"],
    ["finds a deletion from the line before it", "a gone b", "a b", 1, "a gone b"],
    ["takes back the indentation that came with it", "top one two end", "top if _one _two end", 2, "top one two end"],
    ["takes a change of white space alone", "top one keep b", "top _one keep B", 2, "top one keep B"],
  ])
    it(name, () => assert.equal(dropped(lines(before), lines(after), line), lines(expected)));

  it("takes a new function from its first line to its closing brace", () => {
    const [first, added, last] = ["one", "two", "three"].map(
      (name) => `function ${name}() {\n  run("${name}");\n}\n\n`,
    );
    const at = (line) => dropped(first + last, first + added + last, line);
    assert.deepEqual([at(3), at(5), at(7), at(9)], [undefined, first + last, first + last, undefined]);
  });

  it("gives the file back, byte for byte, once every hunk is dropped", () => {
    const text = fc.string({
      unit: fc.constantFrom("a\n", "b\r\n", " a\n", "}\n", "\n", "long line\n", "c"),
      maxLength: 12,
    });
    const property = fc.property(text, text, (before, after) => {
      let now = after;
      for (let drops = 0; now !== before && drops < 40; drops++) {
        const numbers = Array.from({ length: 30 }, (_, at) => at + 1);
        now = dropped(before, now, numbers.find(shownHunks(before, now)));
      }
      assert.equal(now, before);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
