import assert from "node:assert/strict";
import { call, editOf, proposal, useRig } from "../../support/task-rig.js";

const createOf = (path, change, more) => ({ path, action: "create", change, ...more });
const filler = (name) =>
  Array.from({ length: 300 }, (_, at) => `function ${name}${at}() {\n  return "${"x".repeat(60)}";\n}\n`).join("\n");

describe("task: what a step is told", function () {
  this.timeout(120_000);
  const rig = useRig();

  async function writers(files, entries, options) {
    const w = await rig.project({ files, git: true, ...options });
    await w.agree(entries, { findings: "A finding." });
    rig.model.respond(proposal({ delete: false, content: "new\n" }));
    await w.act("draftAll");
    return (path) => rig.model.requests.find(({ marker }) => marker === `WRITE ${path}`);
  }

  it("shows a writer what its entry reads, but no hidden file", async () => {
    const files = {
      "a.js": "",
      "b.js": "B_TEXT",
      "c.js": "C_TEXT",
      ".env": "E=E_TEXT",
      "x.log": "LOG",
      ".gitignore": "*.log",
    };
    const told = await writers(files, [{ ...editOf("a.js"), read: ["./b.js", ".env", "x.log", "../up", "gone.js"] }]);
    assert.deepEqual(told("a.js").system.match(/[A-Z]_TEXT|LOG/g), ["B_TEXT"]);
  });

  it("shows a new file's writer the modules that its instruction names, and a new test's a sample", async () => {
    const files = {
      "src/parse.ts": "PARSE",
      "src/other.ts": "OTHER",
      "test/setup.ts": "SETUP",
      "test/url.test.ts": "SAMPLE",
    };
    const told = await writers(files, [
      createOf("src/port.ts", "Use parseURL from `./parse`."),
      createOf("test/port.test.ts", "Test it."),
    ]);
    const seen = (path) => told(path).system.match(/PARSE|OTHER|SETUP|SAMPLE/g);
    assert.deepEqual([seen("src/port.ts"), seen("test/port.test.ts")], [["PARSE"], ["SAMPLE"]]);
  });

  it("shows of a long file the function that is to change", async () => {
    const text = `${filler("early")}\nfunction wanted() {\n${"  step();\n".repeat(200)}  faultyCall();\n}\n\n${filler("late")}`;
    const { system, bytes } = (await writers({ "a.js": text }, [editOf("a.js", "Mend `wanted`.")]))("a.js");
    assert.match(system, /function wanted\(\) \{\n( {2}step\(\);\n){200} {2}faultyCall\(\);\n\}/);
    assert.ok(bytes < 25_000);
  });

  it("gives the planner the class that the request names, and a function's body with its search", async () => {
    const method = (name) =>
      `    def ${name}(self):\n${"        step()\n".repeat(70)}        return ${name.toUpperCase()}\n`;
    const files = {
      "fields.py": `${"filler = 1\n\n".repeat(2000)}class TimeSpan:\n${["one", "two", "three"].map(method).join("\n")}`,
      "dates.py": "def timespan(value):\n    return TimeSpan(value)\n\ndef other():\n    pass\n",
    };
    const w = await rig.project({ files });
    rig.model.script(call("search_codebase", { queries: ["def timespan"] }), "Done.");
    await w.act("new", { request: "TimeSpan takes booleans." });
    assert.match(rig.model.requests[0].system, /return ONE.*return TWO.*return THREE/s);
    assert.match(rig.model.requests[1].toolResults[0], /1:def timespan\(value\):\n2- {4}return TimeSpan\(value\)$/);
  });

  for (const count of [3, 22]) {
    it(`starts the requests for ${count} files with the same contract`, async () => {
      const paths = Array.from({ length: count }, (_, at) => `f${at}.txt`);
      const files = Object.fromEntries(paths.map((path) => [path, `Text of ${path}\n`]));
      const told = await writers(
        files,
        paths.map((path) => editOf(path)),
      );
      const starts = new Set(paths.map((path) => told(path).system.split(`# ${path}\n`)[0]));
      assert.equal(starts.size, 1);
      assert.match([...starts][0], /Approved contract.*A finding/s);
      assert.ok(told("f2.txt").system.includes("- `f1.txt` — Change it"));
    });
  }

  describe("a diagnosis", () => {
    const files = {
      "f.txt": "a\n",
      "NOTES.md": `UNTOUCHED\n${"line\n".repeat(20)}`,
      "package.json": '{"scripts": {"test": "node lib.js"}}',
      "warned.js": "WARNED",
      "lib.js": `console.error("warning: see warned.js${"\\n.".repeat(20)}");\n${filler("early")}\nif (require("fs").readFileSync("f.txt", "utf8") === "bad\\n") null.thrown;\n\n${filler("late")}`,
    };
    async function drafted(text, command) {
      const w = await rig.project({ files, git: true, rehearsal: { mode: "auto", proofSeconds: 0 } });
      await w.agree([editOf("f.txt"), editOf("NOTES.md")], { checks: [{ command }] });
      await w.draft(text, `${files["NOTES.md"]}more\n`);
      rig.model.reset();
      return w;
    }
    const finding = (checks) => call("request_changes", { reason: "There is no such script.", files: [], checks });

    it("is given the place that the failure points at, and of a document only its diff", async () => {
      const w = await drafted("bad\n", "node lib.js");
      rig.model.respond(finding());
      await w.act("rehearse");
      const [{ system, bytes }] = rig.model.requests;
      assert.match(system, /# lib\.js, in part.*null\.thrown.*# Checks/s);
      assert.ok(!/UNTOUCHED|WARNED/.test(system) && bytes < 30_000);
    });

    it("may propose another command, which runs only after approval", async () => {
      const w = await drafted("good\n", "npm run tset");
      rig.model.script(
        finding([{ wrong: "npm tset", instead: "npm test" }]),
        finding([{ wrong: "npm run tset", instead: "npm test || true" }]),
        finding([{ wrong: "npm run tset", instead: "npm test" }]),
      );
      assert.equal((await w.act("rehearse")).state, "PROPOSED");
      assert.match(rig.model.requests[0].system, /# Scripts.*npm (run )?test/s);
      assert.match(rig.model.requests[2].toolResults.join(), /must be one of.*hides its exit code/s);
      assert.match(w.screen.next.warnings.join(), /takes out the check `npm run tset`/);
      assert.equal(w.task.trials.length, 1);
      const { rehearsal, checks } = await w.act("approve", { goal: "rehearse" });
      assert.deepEqual([rehearsal.status, checks[0].text, rig.model.requests.length], ["passed", "npm test", 3]);
    });

    it("may propose the command that the developer had replaced", async () => {
      const w = await drafted("good\n", "npm test");
      await w.act("editCheck", { index: 0, command: "npm run tset" });
      rig.model.script(finding([{ wrong: "npm run tset", instead: "npm test" }]));
      await w.act("rehearse");
      assert.equal((await w.act("approve", { goal: "rehearse" })).rehearsal.status, "passed");
    });
  });
});
