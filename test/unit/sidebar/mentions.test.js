import assert from "node:assert/strict";
import { withoutMention } from "../../../src/sidebar/ui/mentions.ts";

describe("sidebar: removing a chip", () => {
  for (const [text, chip, rest] of [
    ["Explain docs/faq.md please", "docs/faq.md", "Explain please"],
    ["docs/faq.md ", "docs/faq.md", ""],
    ["Look in src/ first", "src", "Look in first"],
    ["Is subtotal like total?", "total in src/cart.js", "Is subtotal like ?"],
    ["Keep a.js.map", "a.js", "Keep a.js.map"],
  ]) {
    it(`leaves ${JSON.stringify(rest)} of ${JSON.stringify(text)}`, () =>
      assert.equal(withoutMention(text, chip), rest));
  }
});
