import assert from "node:assert/strict";
import { commonSigns, faultIn } from "../../../src/workspace/rehearsal/faults.ts";

const run = (exitCode, output = "") => ({ exitCode, signs: commonSigns({ exitCode, output }) });

describe("a fault of the place", () => {
  for (const [output, cause] of [
    ["/bin/sh: 1: vitest: not found", "missing vitest"],
    ["bash: line 1: poetry: command not found", "missing poetry"],
    ["zsh:1: command not found: uv", "missing uv"],
    ["'cargo' is not recognized as an internal or external command,", "missing cargo"],
    ["Error: spawn ffmpeg ENOENT", "missing ffmpeg"],
    ['exec: "gcc": executable file not found in $PATH', "missing gcc"],
    ["/usr/bin/python3: No module named pytest", "missing pytest"],
    ["make: clang: No such file or directory", "missing clang"],
    ["/usr/bin/env: ‘node’: No such file or directory", "missing node"],
    ["Killed", "killed"],
    ["bash: line 1:  4242 Killed                  npm test", "killed"],
    ["error: test failed (signal: 9, SIGKILL: kill)", "killed"],
    ["Error: connect ECONNREFUSED 127.0.0.1:5432", "refused"],
    ["OSError: [Errno 28] No space left on device", "full"],
    ["ok 3 - says command not found: x", undefined],
    ["AssertionError: expected 'user 7: not found' to equal 'gone'", undefined],
    ["Error: user: not found", undefined],
    ["ModuleNotFoundError: No module named 'mine'", undefined],
  ])
    it(`sees ${cause ?? "none"} in ${output}`, () => assert.equal(run(1, output).signs[0]?.cause, cause));

  it("sees a missing program by Windows' exit code, in any language", () => {
    const causes = (output) => run(9009, output).signs.map(({ cause }) => cause);
    assert.deepEqual(causes('Der Befehl "cargo" ist entweder falsch geschrieben oder'), ["missing"]);
    assert.deepEqual(causes("'cargo' is not recognized as an internal or external command,"), ["missing cargo"]);
  });

  const [missing, misspelled] = [run(127, "sh: 1: vitest: not found"), run(127, "sh: 1: vitets: not found")];
  const walled = (exitCode) => ({ exitCode, signs: [{ cause: "network", isOfPlace: true }] });
  for (const [name, withDrafts, without, isOfPlace] of [
    ["a tool is missing in both runs", missing, missing, true],
    ["a draft misspells a tool", misspelled, run(0), false],
    ["a draft misspells a tool, and another is missing without it", misspelled, missing, false],
    ["both are killed", run(137), run(137), true],
    ["only the drafts are killed", run(137), run(1), false],
    ["a draft crashes the test's own server", run(1, "connect ECONNREFUSED ::1:3000"), run(0), false],
    ["only the drafts need the network", walled(1), run(0), true],
    ["a passing run misses the network too", walled(1), walled(0), false],
    ["a passing run has a sign", walled(0), undefined, false],
    ["the cause is unknown", run(1), run(1), false],
  ])
    it(`is ${isOfPlace ? "one" : "none"} when ${name}`, () =>
      assert.equal(Boolean(faultIn(withDrafts, without)), isOfPlace));
});
