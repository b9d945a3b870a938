import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { outputReader } from "../../../src/runners/output.ts";
import { quieter } from "../../../src/runners/quieting.ts";
import { reportReader } from "../../../src/runners/report.ts";

// The fixtures are real output. In most of the mixed ones, a test prints the summaries of several runners.
const folder = new URL("../../fixtures/runners/", import.meta.url);
const recorded = (name) => readFileSync(new URL(`${name}.txt`, folder), "utf8");

function read(text, command = "npm test", files = {}, size = 65_536) {
  const reader = outputReader(command, files);
  for (let at = 0; at < text.length; at += size) reader.write(text.slice(at, at + size));
  return reader.end();
}
const countsOf = (run) => [run.passed, run.failed, run.skipped];
const tail = (text, lines) =>
  text
    .split("\n")
    .slice(-lines - 1)
    .join("\n");

const RUNNERS = {
  node: "node --test",
  vitest: "Vitest",
  jest: "Jest",
  mocha: "Mocha",
  pytest: "pytest",
  unittest: "unittest",
  go: "go test",
  cargo: "cargo test",
  maven: "Maven",
};
const COMMANDS = {
  "cargo-unloaded": "cargo test",
  "maven-unloaded": "mvn test",
  "mocha-bail": "mocha --bail",
  "node-spec-filtered": "node --test --test-name-pattern=nosuch",
  "mocha-dry": "mocha --dry-run",
  "go-list": "go test -list . ./b",
};

/** Passed, failed and skipped, and the fixtures that have those counts. */
const COUNTS = {
  "0 0 0":
    "cargo-none cargo-unloaded go-cover go-here go-list go-none node-spec-filtered node-tap-filtered jest-none maven-none maven-unloaded mocha-none mocha-unloaded node-spec-none node-tap-none pytest-none pytest-unloaded unittest-none vitest-none",
  "0 0 1":
    "cargo-skipped go-skipped jest-skipped maven-skipped mocha-skipped node-spec-skipped node-tap-skipped pytest-skipped unittest-skipped vitest-skipped",
  "0 0 2": "mocha-dry",
  "1 0 0":
    "go-cached go-unloaded jest-pass jest-unloaded maven-pass mocha-pass node-spec-pass node-spec-unloaded node-tap-pass node-tap-unloaded pytest-pass unittest-pass unittest-unloaded vitest-pass vitest-unloaded",
  "4 1 1":
    "jest-colours jest-mixed jest-verbose mocha-colours mocha-mixed node-spec-colours node-spec-mixed node-tap-mixed vitest-colours vitest-mixed vitest-verbose",
  "3 1 1":
    "cargo-mixed jest-bail pytest-colours pytest-mixed pytest-quiet pytest-verbose unittest-mixed unittest-verbose",
  "2 1 1": "cargo-bail maven-mixed maven-quiet maven-times vitest-bail",
  "1 0 1": "cargo-colours cargo-pass go-verbose",
  "1 1 0": "cargo-quiet go-plain pytest-bail",
  "2 1 0": "mocha-bail",
  "1 1 1": "go-json",
  "3 2 1": "go-mixed",
  "0 1 0": "go-panic",
};
const INCOMPLETE = /bail|unloaded|panic|go-plain|go-json|cargo-quiet/;

describe("reading tests from output", () => {
  for (const name of readdirSync(folder).map((file) => file.replace(".txt", ""))) {
    it(`reads ${name}`, () => {
      const run = read(recorded(name), COMMANDS[name]);
      assert.equal(run.runner, RUNNERS[name.split("-")[0]]);
      assert.equal(
        countsOf(run).join(" "),
        Object.keys(COUNTS).find((key) => COUNTS[key].split(" ").includes(name)),
      );
      assert.equal(run.isComplete, !INCOMPLETE.test(name));
      assert.equal(run.names.failed.length, run.failed);
      assert.equal(run.notLoaded.length, name.endsWith("unloaded") ? 1 : 0);
      assert.deepEqual(read(recorded(name).replaceAll("\n", "\r\n"), COMMANDS[name], {}, 7), run);
    });
  }

  it("names each test by its groups, and numbers those of one name", () => {
    for (const name of ["node-tap-mixed", "node-spec-mixed", "mocha-mixed", "jest-verbose", "vitest-verbose"]) {
      const { passed, failed, skipped } = read(recorded(name)).names;
      const short = (names) => names.map((each) => each.replace(/^\w\.test\.m?js > /, "")).sort();
      assert.deepEqual(short(passed), ["alone", "math > adds", "math > adds (2)", "math > deep > # fail 7"], name);
      assert.deepEqual([short(failed), short(skipped)], [["math > breaks"], ["math > later"]], name);
    }
  });

  it("names a test by its package, binary or class", () => {
    const passed = (name) => read(recorded(name)).names.passed;
    assert.deepEqual(passed("go-cached"), ["example.com/m/b > TestAlone"]);
    assert.deepEqual(passed("cargo-mixed"), [
      "m src/lib.rs > adds",
      "tests/a.rs > adds",
      "Doc-tests m > src/lib.rs - f",
    ]);
    assert.deepEqual(passed("maven-mixed"), ["m.BTest.alone", "m.ATest.adds"]);
    assert.deepEqual(passed("unittest-verbose"), [
      "test_a.Math.test_adds",
      "test_a.Math.test_doc",
      "test_b.B.test_alone",
    ]);
  });

  it("finds no tests in the output of a linter or a build", () => {
    const lint =
      "\n  ✔ No problems\n  - src/a.ts\n▶ Building\nPASS src/a.ts\n[INFO] BUILD SUCCESS\nok\nFound 2 errors in 0.12s\n";
    assert.equal(read(lint), undefined);
    assert.equal(read(recorded("cargo-unloaded"), "cargo clippy --all-targets"), undefined);
  });

  it("adds up any two runs of one command", () => {
    const names = readdirSync(folder).flatMap((file) => /^(.*-(?:mixed|pass))\.txt$/.exec(file)?.[1] ?? []);
    for (const first of names) {
      for (const second of names) {
        const [a, b] = [first, second].map((name) => countsOf(read(recorded(name))));
        const both = read(recorded(first) + recorded(second), "./all");
        assert.deepEqual(
          countsOf(both),
          a.map((count, at) => count + b[at]),
          `${first}, ${second}`,
        );
      }
    }
  });

  it("finds the failure in the end of an output", () => {
    for (const name of ["node-tap", "pytest", "unittest", "jest", "vitest", "maven"])
      assert.deepEqual(
        countsOf(read(tail(recorded(`${name}-mixed`), 20), "x | tail -20")),
        countsOf(read(recorded(`${name}-mixed`))),
        name,
      );
  });

  it("counts pytest's marks where -qq leaves out the summary", () => {
    const quieter = recorded("pytest-quiet").replace(/.*\n$/, "");
    assert.doesNotMatch(quieter.split("short test summary info").at(-1), / in \d/);
    assert.deepEqual(countsOf(read(quieter)), [3, 1, 1]);
    assert.deepEqual(countsOf(read("....   [ 66%]\n.s     [100%]\n")), [5, 0, 1]);
  });

  it("counts a plain script of assertions as a test of Node", () =>
    assert.deepEqual(countsOf(read(recorded("node-tap-filtered").replace("1..0\n", ""))), [1, 0, 0]));

  it("finds a failure in the last three lines of unittest", () =>
    assert.equal(read(tail(recorded("unittest-mixed"), 3), "x | tail -3").failed, 1));

  it("finds a failure of which the end shows only the details", () => {
    for (const name of ["node-spec", "cargo"])
      assert.ok(
        read(tail(recorded(`${name}-${name === "cargo" ? "bail" : "mixed"}`), 20), "x | tail -20").failed,
        name,
      );
  });

  it("leaves out the report of a runner that another runner's test started", () => {
    const [reports, reader] = [reportReader(), outputReader("npm test")];
    reports.write("start pytest\nfailed sample.py::test_fails\nend complete\n");
    reader.write(recorded("mocha-pass"));
    assert.deepEqual(countsOf(reader.end(reports.runs)), [1, 0, 0]);
  });

  it("reads the packages of a workspace apart", () => {
    const lines = recorded("node-tap-pass").trimEnd().split("\n");
    const run = read(lines.map((line) => `web test: ${line}\napi test: ${line}\n`).join(""));
    assert.deepEqual(run.names.passed, ["web > alone", "api > alone"]);
  });

  it("is incomplete if the runner did not end, or a later one may not have started", () => {
    const failing = recorded("mocha-mixed");
    const made = `${failing}make: *** [Makefile:2: test] Error 1\n`;
    assert.equal(read(recorded("node-tap-pass").split("1..")[0]).isComplete, false);
    assert.equal(read(failing, "mocha && pytest").isComplete, false);
    assert.equal(read(`> mocha && pytest\n${failing}`).isComplete, false);
    assert.equal(read(failing, "cd web && npm run build && npm test").isComplete, true);
    assert.equal(read(failing, "mocha", { ".mocharc.yml": "bail: true" }).isComplete, false);
    assert.equal(read(made, "make test", { Makefile: "test:\n\tmocha\n\tpytest\n" }).isComplete, false);
    assert.equal(read(made, "make test", { Makefile: "test:\n\tmocha\n\nlint:\n" }).isComplete, true);
  });

  it("shows only the failures of the tests that Go and Maven were asked to name", () => {
    function shown(name) {
      let all = "";
      const filter = quieter((text) => {
        all += text;
      });
      filter.write(recorded(name));
      filter.end();
      return all;
    }
    assert.equal(shown("go-cached"), "ok  \texample.com/m/b\t(cached)\n");
    assert.match(shown("go-mixed"), /^--- FAIL: TestTable\/bad .*\n {4}a_test.go:4: no\n/);
    assert.doesNotMatch(shown("go-mixed"), /chatter|RUN|TestLater/);
    assert.match(shown("go-panic"), /panic: boom/);
    assert.match(shown("maven-mixed"), /ATest.breaks -- /);
    for (const name of ["maven-mixed", "maven-times"]) assert.doesNotMatch(shown(name), /ATest.adds|BTest.alone/);
  });
});
