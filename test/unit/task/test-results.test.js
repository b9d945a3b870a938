import assert from "node:assert/strict";
import { findingsIn, lostTestsIn } from "../../../src/task/proof.ts";
import { compareRuns } from "../../../src/task/test-results.ts";

/** A capital letter is a failed test, and one after "-" is skipped. */
function run(letters, { output = "", ...rest } = {}) {
  const all = letters.match(/-?\w/g) ?? [];
  const of = (pattern) => all.filter((each) => pattern.test(each)).map((each) => each.at(-1).toLowerCase());
  const names = { passed: of(/^[a-z]/), failed: of(/^[A-Z]/), skipped: of(/^-/) };
  const counts = Object.fromEntries(Object.entries(names).map(([kind, { length }]) => [kind, length]));
  return {
    exitCode: Number(counts.failed > 0),
    output,
    tests: { ...counts, names, isComplete: true, notLoaded: [], ...rest },
  };
}
const unnamed = { names: { passed: [], failed: [], skipped: [] } };

describe("a run against the one without the drafts", () => {
  // New failures, old failures, lost tests, their number, and whether nothing new fails.
  for (const [what, without, now, expected, command = "test"] of [
    ["an old failure", run("Ab"), run("Ab"), "|a||0|true"],
    ["an old failure and a new one", run("Ab"), run("ABC"), "bc|a||0|false"],
    ["a skipped test and one that is gone", run("abc"), run("a-b"), "||bc|2|false"],
    ["a runner that stopped early", run("Ab"), run("A", { isComplete: false }), "|a||0|false"],
    ["a failure that the old run did not reach", run("A", { isComplete: false }), run("aB"), "|||0|false"],
    ["a command that goes on after the tests", run("Ab"), run("Ab"), "|a||0|false", "test && lint"],
    ["a script that does", run("Ab"), run("A", { output: "> unit && more\n" }), "|a||0|false"],
    ["a command that changes its folder first", run("Ab"), run("Ab"), "|a||0|true", "cd web && test"],
    ["a file that no longer loads", run("Ab"), run("A", { notLoaded: ["x"], isComplete: false }), "|a||0|false"],
    ["tests with no names", run("abc", unnamed), run("a", unnamed), "|||2|false"],
    ["a script that no longer runs tests", run("ab"), { exitCode: 0, output: "" }, "||ab|2|false"],
    ["a result that the command hides", run("ab"), run("", { isComplete: false, isUnread: true }), "|||0|false"],
  ]) {
    it(what, () => {
      const { newFailures, oldFailures, lostTests, lost, isNothingNew } = compareRuns(command, without, now);
      const lists = [newFailures, oldFailures, lostTests].map((names) => names.join(""));
      assert.equal([...lists, lost, isNothingNew].join("|"), expected);
    });
  }
});

describe("tests that may only have been renamed", () => {
  function said(without, now, withoutChange) {
    const proof = { withoutChange, unloaded: [], unnoticed: [] };
    const trial = { runs: [{ compared: compareRuns("test", run(without), run(now)) }], proof };
    const list = (names) => names.join("");
    return [lostTestsIn(trial, list), ...findingsIn(trial, list).map(({ text }) => text)];
  }
  const passes = { result: "passes", failures: [] };
  const fails = { result: "fails", failures: ["x"], isNew: true };

  it("are called neither lost for sure nor new", () => {
    assert.deepEqual(said("abc", "xy", passes), [
      "3 tests no longer run, or have new names: abc.",
      "The checks pass without this change, even with its edits to tests.",
    ]);
    assert.deepEqual(said("ab", "ax", fails), [
      "1 test no longer runs, or has a new name: b.",
      "A test fails without the fix: x.",
    ]);
  });

  it("do not include a skipped test, or one that is gone with none in its place", () => {
    assert.deepEqual(said("ab", "a-bx", fails), [
      "1 test no longer runs: b.",
      "The new test fails without the fix: x.",
    ]);
    assert.deepEqual(said("ab", "a"), ["1 test no longer runs: b."]);
  });
});

describe("lost tests that the runner does not name", () => {
  it("are given as a least number", () => {
    const runs = [{ compared: compareRuns("test", run("abc", unnamed), run("ax", unnamed)) }];
    assert.equal(lostTestsIn({ runs }, String), "At least 1 test no longer runs.");
  });
});
