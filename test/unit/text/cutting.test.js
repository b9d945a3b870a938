import assert from "node:assert/strict";
import { clipped, firstBytes, firstChars, lastChars, pieceOf } from "../../../src/text/cutting.ts";
import { isTestPath } from "../../../src/text/tests.ts";

describe("cutting text", () => {
  const text = "a😀😀é";

  it("keeps as many whole characters as fit", () => {
    const each = (cut) => [0, 1, 2, 3, 4, 5, 6, 7].map((most) => cut(text, most));
    assert.deepEqual(each(firstChars), ["", "a", "a", "a😀", "a😀", "a😀😀", text, text]);
    assert.deepEqual(each(lastChars), ["", "é", "é", "😀é", "😀é", "😀😀é", text, text]);
    assert.deepEqual(each(firstBytes), ["", "a", "a", "a", "a", "a😀", "a😀", "a😀"]);
    assert.deepEqual([clipped(text, 2), clipped(text, 6)], ["a…", text]);
  });

  it("loses nothing between two pieces", () => {
    for (let at = 0; at <= text.length; at++) assert.equal(pieceOf(text, 0, at) + pieceOf(text, at, 99), text);
  });
});

describe("a test file", () => {
  it("is known by its folder or its name", () => {
    const tests = ["test/a.js", "a.spec.ts", "a_test.go", "test_a.py", "ATest.java", "Tests/A.swift", "App.Tests/A.cs"];
    const others = ["src/latest.ts", "contest/a.js", "src/inspect.py", "Contests/A.cs"];
    assert.deepEqual([...tests, ...others].filter(isTestPath), tests);
  });
});
