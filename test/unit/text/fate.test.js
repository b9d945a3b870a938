import assert from "node:assert/strict";
import { fateOf } from "../../../src/text/fate.ts";

const lines = (letters) => [...letters].map((letter) => `${letter}\n`).join("");

describe("what has become of a change", () => {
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
