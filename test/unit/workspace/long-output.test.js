import assert from "node:assert/strict";
import { abridged } from "../../../src/workspace/programs/command.ts";
import { OutputBuffer } from "../../../src/workspace/programs/output-buffer.ts";
import { sendable } from "../../../src/workspace/reading/door.ts";
import { makeProject, makeTarget } from "../../support/target.js";

const CUT = "[output is cut here]\n";
const repeated = (count, line) => Array.from({ length: count }, (_, at) => `${line(at)}\n`).join("");

function buffered(text, chunk = 4093) {
  const buffer = new OutputBuffer();
  for (let from = 0; from < text.length; from += chunk) buffer.add(text.slice(from, from + chunk));
  return buffer.text();
}

describe("a long output", () => {
  for (const [runner, passing, failure] of [
    [
      "TAP",
      (at) => `ok ${at} - reports an Error: ${at}\n  ---\n  duration_ms: 1\n  ...`,
      "not ok 7 - sums\n  ---\n  error: |-\n    1 !== 2\n",
    ],
    ["Node", (at) => `✔ a failed login is logged ${at} (1ms)`, "✖ sums (1ms)\n  AssertionError: 1 !== 2\n"],
    [
      "pytest",
      (at) => `tests/test_a.py::test_error[${at}] PASSED`,
      ">       assert total() == 2\nE       assert 1 == 2\n",
    ],
    ["Go", (at) => `=== RUN   Test${at}\n--- PASS: Test${at}`, "    sum_test.go:9: got 1\n--- FAIL: TestSum (0.00s)\n"],
    ["Cargo", (at) => `test case_${at} ... ok`, "thread 'sum' panicked at src/lib.rs:3:5:\n  left: 1\n"],
    ["Maven", (at) => `[INFO] Tests run: ${at}, Failures: 0, Errors: 0`, "[ERROR] SumTest.sums:9 expected:<2>\n"],
    ["tsc", (at) => `src/file${at}.ts`, "src/sum.ts(3,1): error TS2304: Cannot find name 'x'.\n"],
  ]) {
    it(`from ${runner} keeps its start, failure and end, however often it is cut`, () => {
      for (const passes of [300, 30_000]) {
        let text = buffered(`the start\n${repeated(passes, passing)}${failure}${repeated(passes, passing)}the end\n`);
        for (const size of [16_000, 2000, 900]) {
          text = abridged(text, size);
          assert.ok(text.length <= size && text.startsWith("the start\n") && text.endsWith("the end\n"), text);
          assert.ok(text.includes(failure) && !text.includes(CUT + CUT), text);
        }
        assert.equal(text.split(CUT).length, 3);
      }
    });
  }

  it("explains the first of many failures, and names the next ones", () => {
    const text = abridged(
      repeated(60, (at) => `fine ${at}`) +
        repeated(200, (at) => `FAIL ${at}\n${repeated(9, (line) => ` why ${at}.${line}`)}`),
      2000,
    );
    assert.match(text, /FAIL 0\n why 0\.0.*why 0\.8.*FAIL 9\n/s);
  });

  it("stays within any size, with whole characters, and keeps both ends of one endless line", () => {
    const line = `start${"😀".repeat(9000)}end`;
    for (const size of [30, 100, 333.5, 2000])
      assert.ok(abridged(line, size).length <= size && abridged(line, size).isWellFormed());
    assert.match(abridged(line, 2000), /^start😀+\n\[output is cut here\]\n😀+end$/u);
    assert.equal(abridged(line, Infinity), line);
  });

  it("is buffered unchanged while it fits", () => {
    const text = `${repeated(9000, (at) => `line ${at}`)}${"x".repeat(60_000)}`;
    assert.equal(buffered(text), text);
  });

  const target = () => makeTarget(makeProject({}, { git: false }));

  it("is never buffered with a part of a private key", async () => {
    const body = repeated(40, (at) => `log | ${"Zq8Xw3Lm".repeat(7)}${1000 + at}abcd`);
    const key = `log | -----BEGIN ${"PRIVATE"} KEY-----\n${body}log | -----END PRIVATE KEY-----\n`;
    const text = await sendable(target(), buffered(repeated(300, (at) => `${key}FAIL ${at}`)));
    assert.deepEqual([text.includes(CUT), text.includes("Zq8Xw3Lm")], [true, false]);
  });

  it("is never buffered with a part of a key from an endless line", async () => {
    const text = await sendable(target(), buffered(`ghp_${"a1B2c3D4e5".repeat(3)}F6g7H8 `.repeat(10_000)));
    assert.deepEqual([text.includes(CUT), /ghp_|a1B2|H8/.test(text)], [true, false]);
  });
});
