import assert from "node:assert/strict";
import { fateOf, overlaid } from "../../../src/text/overlay.ts";

const lines = (letters) => letters && [...letters].map((letter) => `${letter}\n`).join("");

describe("a change, laid over a file that has moved on", () => {
  for (const [name, before, after, now, expected] of [
    ["the same file", "abc", "aBc", "abc", "aBc"],
    ["an edit elsewhere", "abc", "aBc", "xabcy", "xaBcy"],
    ["an edit on the next line", "abc", "aBc", "abC", "aBC"],
    ["a part that is made already", "abcd", "AbcD", "Abcd", "AbcD"],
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

  for (const [name, before, after, now, expected] of [
    ["an edit elsewhere", "abcdefg", "aBcdefg", "aBcdefX", "in place"],
    ["new spacing", "abc", "aBc", "a B c", "in place"],
    ["a hand edit of the changed line", "abc", "aBc", "aXc", "altered"],
    ["a hand edit of an added last line", "a", "ab", "aX", "altered"],
    ["a checkout and an edit elsewhere", "abcdefg", "aBcdefg", "abcdefX", "reverted"],
    ["one of two hunks taken back", "abcdefg", "AbcdefG", "Abcdefg", "reverted"],
    ["a removed line that is back", "abcdefg", "acdefg", "abcdefX", "reverted"],
  ]) {
    it(`after ${name} it is ${expected}`, () => {
      assert.equal(fateOf(lines(before), lines(after), lines(now)), expected);
    });
  }
});
