import assert from "node:assert/strict";
import { replaced } from "../../../src/text/replacing.ts";

const word = (find, fresh) => ({ find, with: fresh, wholeWord: true });
const hidden = "[hidden-key:a8546752c290]";

describe("literal replacements", () => {
  for (const [path, text, replace, expected] of [
    ["a.js", "total(a) total() subtotal(a)", [word("total(", "sum(")], "sum(a) sum() subtotal(a)"],
    ["a.js", "cart.total + f().total + a.totals", [word(".total", ".sum")], "cart.sum + f().sum + a.totals"],
    ["a.sh", 'total=1; echo "$total"', [word("total", "sum")], 'sum=1; echo "$sum"'],
    ["a.js", "total + $total + 𝐀total", [word("total", "sum")], "sum + $total + 𝐀total"],
    ["a.js", "aaa aa", [{ find: "aa", with: "b" }], "ba b"],
    ["a.js", `key = "${hidden}"`, [word("key", "token")], `token = "${hidden}"`],
    [
      "a.js",
      `[52, "${hidden}"]`,
      [
        { find: "52", with: "53" },
        { find: "]", with: ")" },
      ],
      `[53, "${hidden}")`,
    ],
    ["a.js", `a = "${hidden}"`, [{ find: `"${hidden}"`, with: "env.A" }], "a = env.A"],
  ]) {
    it(`make ${expected} of ${text}`, () => assert.equal(replaced(path, text, replace).text, expected));
  }

  it("find nothing inside a placeholder", () => {
    assert.throws(() => replaced("a.js", hidden, [word("key", "token")]), /does not have the word "key"/);
  });

  it("name the longer words that they leave, unless a later one takes care of them", () => {
    const text = "total\n$total subtotal\nsubtotal totals\n";
    assert.deepEqual(replaced("a.js", text, [word("total", "total_sum"), word("totals", "sums")]).left, [
      '"total" is not replaced inside longer words: "$total" (line 2), "subtotal" (line 2).',
    ]);
  });

  it("tell a swap or a shift from one that goes through a temporary name", () => {
    const clashes = (text, ...pairs) =>
      replaced(
        "a.js",
        text,
        pairs.map((pair) => word(...pair)),
      ).clashes.length;
    assert.equal(clashes("left right", ["left", "right"], ["right", "left"]), 1);
    assert.equal(clashes("left", ["left", "right"], ["right", "left"]), 1);
    assert.equal(clashes("h1 h2", ["h1", "h2"], ["h2", "h3"]), 1);
    assert.equal(clashes("h1 h2", ["h2", "h3"], ["h1", "h2"]), 0);
    assert.equal(clashes("left right", ["left", "TMP"], ["right", "left"], ["TMP", "right"]), 0);
  });
});
