import assert from "node:assert/strict";
import { afterEdit, withoutChip } from "../../../src/sidebar/ui/mentions.ts";

/** What `@` typed stands between « and ». */
function parsed(marked) {
  const mentions = [...marked.matchAll(/«(.*?)»/g)].map(({ index, 1: words }, at) => ({ at: index - at * 2, words }));
  return { text: marked.replace(/[«»]/g, ""), mentions };
}

describe("sidebar: removing a chip", () => {
  for (const [marked, chip, rest, others = []] of [
    ["Explain «docs/faq.md» please", "docs/faq.md", "Explain please"],
    ["Look in «src/» first", "src", "Look in first"],
    ["Is total like «total»?", "total in src/cart.js", "Is total like ?"],
    ["«a.js» and «b.js» or «a.js» ", "a.js", "and «b.js» or "],
    ["Keep a.js as it is", "a.js", "Keep a.js as it is"],
    ["See «total» ", "total in a.js", "See «total» ", ["total in b.js"]],
  ]) {
    it(`leaves ${JSON.stringify(rest)} of ${JSON.stringify(marked)}`, () => {
      const { text, mentions } = parsed(marked);
      assert.deepEqual(withoutChip(text, mentions, chip, others), parsed(rest));
    });
  }

  for (const [what, before, after, caret] of [
    ["the same letter typed in front", "«a.js» x", "a«a.js» x", 1],
    ["the same name pasted in front", "«a.js» ", "a.js «a.js» ", 5],
    ["a deletion in front", "See «a.js» x", "«a.js» x", 0],
    ["typing behind", "«a.js» ", "«a.js» a.js", 9],
    ["an edit of the words, which makes them the developer's", "«a.js» x", "ab.js x", 2],
  ]) {
    it(`follows ${what}`, () => {
      const [was, is] = [parsed(before), parsed(after)];
      assert.deepEqual(afterEdit(was.mentions, was.text, is.text, caret), is.mentions);
    });
  }
});
