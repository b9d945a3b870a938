import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { contract, tree, useRig } from "../../support/task-rig.js";
import { decompositionInto, fixture, runnerWith } from "../../unit/tcaf/fixtures.js";

describe("the runner's other operations", () => {
  const rig = useRig();
  const paths = (window) => window.summary.files.map((file) => file.path);

  const fileSets = {
    adopt: { request: "", files: ["docs/method/project-rules.md", "handbook/task-naming.md", "AGENTS.md"] },
    bootstrap: {
      request: "A recipe app",
      files: ["docs/project-brief.md", "docs/architecture-overview.md", "docs/method/project-rules.md"],
    },
  };
  for (const [operation, { request, files }] of Object.entries(fileSets)) {
    it(`${operation} ends in a list of files, each written through the gate`, async () => {
      const window = await rig.project({ runner: runnerWith() });
      const report = fixture(`${operation}.md`);
      rig.model.script(report);
      const { state } = await window.act("new", { request, operation });
      assert.ok(rig.model.requests[0].prompt.includes(`- Operation: \`${operation}\``));
      assert.deepEqual([state, paths(window)], ["PROPOSED", files]);
      assert.deepEqual(window.task.revisions[0].problems, []);
      await window.refuses(/Approve a contract first/, "authorize", { route: "session" });

      await window.act("tick", { path: files[1], ticked: false });
      await window.act("approve");
      await window.refuses(/not in the approved contract/, "authorize", { route: "session", path: files[1] });
      for (const path of [files[0], files[2]]) {
        await window.propose(`# ${path}\n`);
        const { marker, system } = rig.model.requests.at(-1);
        assert.deepEqual([marker, window.read(path)], [`WRITE ${path}`, null]);
        assert.ok(system.includes(report.trim()));
        await window.act("apply");
        await window.act("keep");
      }
      const written = Object.entries(tree(window.root)).filter(([, text]) => text !== null);
      assert.deepEqual(Object.fromEntries(written), {
        "f.txt": "a\n",
        [files[0]]: `# ${files[0]}\n`,
        [files[2]]: `# ${files[2]}\n`,
      });
    });
  }

  it("take a corrected report in place of the first", async () => {
    const window = await rig.project({ runner: runnerWith() });
    rig.model.script(fixture("adopt.md"), fixture("adopt.md").replace(/^3\. .*AGENTS.*\n/m, ""));
    await window.act("new", { request: "", operation: "adopt" });
    await window.act("reply", { text: "Leave AGENTS.md out." });
    assert.deepEqual(paths(window), fileSets.adopt.files.slice(0, 2));
  });

  it("need the runner, and a task needs a request", async () => {
    const window = await rig.project();
    await window.refuses(/"adopt" needs the TCAF runner/, "new", { request: "", operation: "adopt" });
    await window.refuses(/Type a request/, "new", { request: " " });
  });

  it("cannot fall back on the built-in envelope", async () => {
    const window = await rig.project({ runner: runnerWith("--mode=fail") });
    await window.act("new", { request: "", operation: "adopt" });
    await window.refuses(/cannot do "adopt"/, "retry", { route: "session", builtIn: true });
  });

  it("show a plan, which is no contract, and make a task of one step", async () => {
    const window = await rig.project({ runner: runnerWith() });
    rig.model.script(fixture("plan.md"), contract());
    await window.act("new", { request: "Reminders", operation: "plan" });
    assert.deepEqual([window.task.reply.kind, paths(window)], ["plan", []]);
    await window.refuses(/no contract to approve/, "approve");

    const { state } = await window.act("pickStep", { index: 1, route: "session" });
    assert.deepEqual([state, window.task.operation, window.task.source], ["PROPOSED", "task", "runner"]);
    assert.match(rig.model.requests[1].prompt, /`task`[\s\S]*## Bound input\n\nREM-2 — Show a notification/);
    assert.match(window.task.backlog.steps.join("|"), /^REM-1 — Store a reminder time[^|]*$/);
  });
});

describe("a decomposition", () => {
  const rig = useRig();

  it("remembers the other steps across a reload, and when a step is split again", async () => {
    let window = await rig.project();
    rig.model.script(decompositionInto("Store it", "Show it", "Export it"), decompositionInto("Lay out", "Colour"));
    assert.equal((await window.act("new", { request: "Due dates" })).state, "BLOCKED");
    assert.equal(window.task.reply.recommended, 1);
    await window.refuses(/no such step/, "pickStep", { index: 3, route: "session" });
    await window.act("pickStep", { index: 1, route: "session" });

    rig.model.script(contract(), contract());
    await window.act("pickStep", { index: 0, route: "session" });
    assert.match(window.task.request, /^Lay out\n[\s\S]*Show it[\s\S]*Due dates/);
    assert.deepEqual(window.task.backlog, {
      request: "Due dates",
      decided: [],
      steps: ["Colour", "Store it", "Export it"],
    });

    await window.act("abandon");
    window = await window.restart();
    await window.act("pickStep", { index: 2, route: "session" });
    assert.match(window.task.request, /^Export it\n/);
    assert.deepEqual(window.task.backlog.steps, ["Colour", "Store it"]);
  });

  it("gives each step the attachments, and all that was asked and answered before it", async () => {
    const window = await rig.project({ files: { "f.txt": "a\n", "spec.md": "SPEC WORDS\n", "old.md": "o\n" } });
    const picture = { mediaType: "image/png", data: "UE5H" };
    const attach = [
      { name: "spec.md", path: "spec.md" },
      { name: "old.md", path: "old.md" },
      { name: "log", text: "LOG WORDS" },
      { name: "a.png", picture },
    ];
    rig.model.script(
      "Local time or UTC?",
      decompositionInto("Store it", "Show it"),
      "Seconds or days?",
      contract(),
      contract(),
    );
    await window.act("new", { request: "Due dates", attach });
    await window.act("reply", { text: "The second" });
    await window.act("pickStep", { index: 0, route: "session" });
    await window.act("reply", { text: "The first" });
    rmSync(window.at("old.md"));
    await window.act("pickStep", { index: 0, route: "session" });
    const { prompt, system, body } = rig.model.requests.at(-1);
    assert.match(
      prompt,
      /Show it.*Local time or UTC\?\nThe developer said: The second.*Seconds or days\?\nThe developer said: The first/s,
    );
    assert.match(system, /points at old.md\nIt is gone.*LOG WORDS.*SPEC WORDS/s);
    assert.match(JSON.stringify(body), /base64,UE5H/);
  });

  it("keeps a pasted envelope for its steps, hides a key in it, and says which step is meant", async () => {
    const window = await rig.project();
    const envelope = `# TCAF Run Envelope\nOperation: task\n\n## Bound input\nDue dates\n\n## Instruction surface\nHOUSE RULES ghp_${"aB3dE6gH9".repeat(4)}\n`;
    rig.model.script(decompositionInto("Store it", "Show it"), contract(), contract());
    await window.act("new", { request: envelope });
    for (const step of ["Store it", "Show it"]) {
      await window.act("pickStep", { index: 0, route: "session" });
      const { prompt, system } = rig.model.requests.at(-1);
      assert.match(prompt, /HOUSE RULES \[hidden-key/);
      assert.ok(system.includes(`# The request now\n${step}`));
    }
  });

  it("keeps to the runner for its steps, even when the runner has gone", async () => {
    let window = await rig.project({ runner: runnerWith() });
    rig.model.script(decompositionInto("Store it", "Show it"));
    await window.act("new", { request: "Due dates" });
    window = await window.restart({ runner: undefined });
    assert.match((await window.act("pickStep", { index: 0, route: "session" })).notice, /no longer on PATH/);
  });
});
