import assert from "node:assert/strict";
import { parseReview } from "../../../src/tcaf/review.ts";

const criteria = ["old tasks load", "a bad date is refused", "the list shows it"];
const opinionsOf = (text) => parseReview(text, criteria).criteria.map((criterion) => criterion.opinion);

describe("a review", () => {
  const forms = [
    "1. MET — yes\n2. NOT MET — no guard\n3. UNCLEAR — can't see\nVerdict: FAIL",
    "I read it.\r\n\r\n1) **Met**: yes\r\n2) **Not met**: no guard\r\n3) **Unclear**: can't see\r\n\r\n**Verdict:** Fail",
    "```\n1. MET - yes\n1. NOT_MET - no guard\n1. UNCLEAR - can't see\nVerdict: `FAIL`\n```",
    "- ✅ MET: yes\n- ❌ NOT MET: no guard\n- UNCLEAR: can't see\n\n## Verdict\n\nFAIL",
    "1. old tasks load — MET — yes\n2. a bad date is refused: NOT MET. no guard\n3. the list shows it (UNCLEAR)\nOverall: FAILED",
    "### Criterion 1: old tasks load\nMET — yes\n### Criterion 2: dates\nStatus: not met — no guard\n### Criterion 3\nPartially met\n\nFinal verdict — FAIL",
    "FAIL — one is open\n\n| # | Criterion | Result | Why |\n|-|-|-|-|\n| 1 | old | met | yes |\n| 2 | date | not met | no guard |\n| 3 | list | unknown | |",
    "3. UNCLEAR — can't see\n1. MET — yes\n2. NOT MET — no guard\n\nChecks:\n- `npm test`: passed\nVerdict: FAIL",
    "**1. MET** — yes\n**2. NOT MET** — no guard\n**3. UNCLEAR** — can't see\n\nChecks:\n1. `npm test`: failed\n\nVerdict: FAIL",
  ];
  for (const text of forms) {
    it(`reads ${JSON.stringify(text.slice(0, 50))}`, () => {
      const review = parseReview(text, criteria);
      assert.deepEqual(opinionsOf(text), ["met", "not met", "unclear"]);
      assert.deepEqual(review.criteria[1], { text: criteria[1], opinion: "not met", note: "no guard" });
      assert.equal(review.verdict, "FAIL");
    });
  }

  it("takes no opinion from silence, a sentence or a contradiction", () => {
    assert.deepEqual(opinionsOf("1. It is hard to say if this is met.\n2. MET\n2. NOT MET"), Array(3).fill("unclear"));
    assert.deepEqual(opinionsOf("1. MET | NOT MET | UNCLEAR — why"), Array(3).fill("unclear"));
    assert.equal(parseReview("All good, I'd pass it.\nVerdict: PASS | FAIL", criteria).verdict, undefined);
  });

  it("reads the verdict of a contract without criteria", () => {
    assert.deepEqual(parseReview("Verdict: ready for check", []), { verdict: "READY FOR CHECK", criteria: [] });
  });
});
