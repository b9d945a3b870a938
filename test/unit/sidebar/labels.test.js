import assert from "node:assert/strict";
import { testNames } from "../../../src/sidebar/view/labels.ts";

describe("the names of tests on screen", () => {
  it("keep the ends that tell long ones apart", () => {
    const names = ["[0-seconds]", "[0-milliseconds]"].map((end) => `tests/${"long_".repeat(30)}${end}`);
    assert.match(testNames(names), /^`tests\/.*….*\[0-seconds\]`, `tests\/.*….*\[0-milliseconds\]`$/);
  });
});
