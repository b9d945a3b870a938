import assert from "node:assert/strict";
import { overlaid } from "../../../src/text/overlay.ts";

const lines = (letters) => letters && [...letters].map((letter) => `${letter}\n`).join("");

const many = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const code = (name) => `function ${name}() {\n  const a = 1;\n  return a;\n}\n\n`;

describe("a change, laid over a file that has moved on", () => {
  for (const [name, before, after, now, expected] of [
    ["the same file", "abc", "aBc", "abc", "aBc"],
    ["an edit elsewhere", "abc", "aBc", "xabcy", "xaBcy"],
    ["an edit on the next line", "abc", "aBc", "abC", undefined],
    ["a part that is made already", "abcd", "AbcD", "Abcd", "AbcD"],
    ["a removal that is made already", "abcde", "Abce", "abce", "Abce"],
    ["the same insertion in another place", "abcd", "axbcd", "abcxd", undefined],
    ["a part of the insertion in another place", "abcd", "axybcd", "abcxd", undefined],
    ["an edit among repeated lines, some of which are removed", "xababababy", "xabababy", "xabXabababy", undefined],
    ["an edit of the same line", "abc", "aBc", "aXc", undefined],
    ["two insertions at one place", "ab", "axb", "ayb", undefined],
    ["an edit inside a removed stretch", "abcde", "ae", "abXde", undefined],
  ]) {
    it(`${name}: ${expected ?? "a conflict"}`, () => {
      assert.equal(overlaid(lines(before), lines(after), lines(now)), lines(expected));
    });
  }

  it("keeps each side's line endings, and joins no lines", () => {
    assert.equal(overlaid("a\r\nb\r\n", "a\r\nB\r\n", "x\na\r\nb\r\n"), "x\na\r\nB\r\n");
    assert.equal(overlaid("a\n", "a\nb\n", "A"), undefined);
  });

  it("merges a new function with an edit of the last line of the one above", () => {
    const [f, g] = ["f() {\n  return 1;\n}\n", "\ng() {\n  return 2;\n}\n"];
    assert.equal(overlaid(f, f + g, f.replace("1", "3")), f.replace("1", "3") + g);
  });

  it("lets both sides add the same statement to different functions", () => {
    const base = code("f") + code("g");
    const logged = (text, name) => text.replace(`${name}() {\n`, "$&  log();\n");
    assert.equal(overlaid(base, logged(base, "f"), logged(base, "g")), logged(logged(base, "f"), "g"));
  });

  it("puts a line into its own function, among many that are alike and 1,500 reordered lines, at any speed", () => {
    const old = many(10, (index) => code(`old${index}`));
    const added = many(110, (index) => code(`new${index}`));
    const base = old + many(1500, (index) => `row(${index});\n`);
    const draft = old.replace("function old5", `${added}$&`) + many(1500, (index) => `row(${(index * 7) % 1500});\n`);
    const edited = (text) => text.replace("old5() {\n  const a = 1;\n", "$&  mine();\n");
    const { now } = Date;
    let time = 0;
    Date.now = () => (time += 60_000);
    try {
      assert.equal(overlaid(base, draft, edited(base)), edited(draft));
    } finally {
      Date.now = now;
    }
  });

  it("is a conflict where the exact diff takes too much work", () => {
    const rows = (step) => many(10_000, (index) => `row(${(index * step) % 10_000});\n`);
    assert.equal(overlaid(`a\nb\n${rows(1)}`, `a\nb\n${rows(7)}`, `A\nb\n${rows(1)}`), undefined);
  });

  it("merges changes that lie far apart in a long file with many repeated lines", () => {
    const middle = many(10_000, (index) => code(`f${index}`));
    const edited = middle.replace("f5000(", "g(");
    assert.equal(overlaid(`a\n${middle}z\n`, `A\n${middle}Z\n`, `a\n${edited}z\n`), `A\n${edited}Z\n`);
  });

  it("does not guess where a change lies in a long run of repeated lines", () => {
    const run = (count) => "0\n1\n".repeat(count);
    assert.equal(overlaid(run(3000), run(2999), `${run(10)}x\n${run(2990)}`), undefined);
  });

  for (const ending of ["\n", "\r\n"]) {
    it(`sees that a file holds an insertion but for its last ${JSON.stringify(ending)}`, () => {
      const [top, f, g] = ["mine\n\n", "f() {\n}\n", "\ng() {\n}\n"].map((text) => text.replaceAll("\n", ending));
      const open = (text) => text.trimEnd();
      for (const base of [f, open(f)]) {
        for (const now of [f + g, top + f + g]) {
          assert.equal(overlaid(base, f + g, open(now)), open(now));
          assert.equal(overlaid(base, open(f + g), now), now);
        }
      }
      assert.equal(overlaid(top + f, f + g, open(top + f + g)), undefined);
    });
  }

  it("does not take a change of the last line break for one that is made", () => {
    assert.equal(overlaid("a\nb", "a\nb\n", "A\nb"), undefined);
    assert.equal(overlaid("a\nb\nc", "a\nb\nc\n", "A\nb\nc"), "A\nb\nc\n");
  });
});
