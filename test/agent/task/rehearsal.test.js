import assert from "node:assert/strict";
import { chmodSync, truncateSync } from "node:fs";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { until } from "../../support/editor/until.js";
import { places, sleeper, stageFolders } from "../../support/stage.js";
import { putFiles } from "../../support/target.js";
import { blame, call, edit, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

const check = "cat f.txt g.txt; grep -q right f.txt";
const files = { "f.txt": "f\n", "g.txt": "g\n" };
const [best] = places;

(process.platform === "win32" ? describe.skip : describe)("task: a rehearsal", function () {
  this.timeout(90_000);
  const rig = useRig();
  const modeOf = (place) => (place === "copy" ? "copy" : "auto");

  /** A window with a contract that waits for approval. */
  async function proposed({
    entries = [editOf("f.txt"), editOf("g.txt")],
    commands = [check],
    rehearsal,
    ...options
  } = {}) {
    const w = await rig.project({ files, git: true, rehearsal: { mode: modeOf(best), ...rehearsal }, ...options });
    rig.model.script(submission(entries, { checks: commands.map((command) => ({ command })) }));
    await w.act("new", { request: "Go" });
    await w.controller.look(true);
    rig.model.reset();
    return w;
  }
  const rehearse = (w, ...replies) => {
    rig.model.script(...replies);
    return w.act("approve", { goal: "rehearse" });
  };
  const drafts = (w) => Promise.all(w.drafts.map(({ proposal }) => w.stored(proposal.preview ?? proposal.after)));
  const story = (w) =>
    ["Earlier rehearsals", "Rehearsal"].flatMap((title) =>
      w.screen.section(title).rows.map(({ label, status }) => [label, status]),
    );
  const wrong = [proposal("wrong\n"), proposal("G\n")];
  const right = [proposal("right\n"), proposal("G\n")];

  for (const place of places) {
    it(`drafts, fails, repairs and passes in the ${place}, in one click and with nothing written`, async () => {
      const w = await proposed({ rehearsal: { mode: modeOf(place) } });
      const { primary, body, code } = w.screen.next;
      assert.deepEqual([primary.label, code], ["Approve and rehearse", `$ ${check}`]);
      assert.match(body, new RegExp(`${place}, with up to 3 rounds`));
      const seen = [];
      w.controller.onDidChange(() => seen.push(w.summary.rehearsal?.status));

      const summary = await rehearse(w, ...wrong, blame("f.txt"), proposal(edit("wrong", "right")));
      assert.deepEqual(
        [summary.rehearsal, summary.outcome, w.checks],
        [{ status: "passed", rounds: 1 }, undefined, ["pending"]],
      );
      assert.deepEqual([...new Set(seen.filter(Boolean))], ["running", "passed"]);
      assert.deepEqual([tree(w.root), await drafts(w), stageFolders()], [files, ["right\n", "G\n"], []]);
      assert.deepEqual(story(w), [
        [check, "failed"],
        ["Round 1", undefined],
        ["f.txt", "repaired"],
        [check, "passed"],
      ]);
      const [, , diagnosis, repair] = rig.model.requests;
      assert.match(diagnosis.system, /failed with the drafts.*wrong\nG.*failed already, without the drafts.*f\ng/s);
      assert.match(repair.system, /# f.txt\n`+\nwrong/);
      assert.match(w.screen.section("Earlier rehearsals").rows[0].note, /failed already/);

      assert.equal((await w.click("Apply and run the checks")).outcome, "PASS");
      assert.deepEqual([w.read(), w.task.evidence.length], ["right\n", 1]);
      assert.match(recordMarkdown(w.task, w.controller.open.disk), /After repair 1, in the/);
    });

    it(`shows a generated file before Apply, from the ${place}`, async () => {
      const entries = [
        editOf("f.txt"),
        { path: "g.txt", action: "generate", change: "", command: "cat f.txt >> g.txt" },
      ];
      const w = await proposed({
        entries,
        commands: ["grep -c . g.txt | grep -x 2"],
        rehearsal: { mode: modeOf(place) },
      });
      await rehearse(w, proposal("right\n"));
      assert.equal((await w.act("rehearse")).rehearsal.status, "passed");
      assert.deepEqual([await drafts(w), tree(w.root)], [["right\n", "g\nright\n"], files]);
      assert.deepEqual(w.screen.section("Files").rows[1].lines, { added: 1, removed: 0 });
      const { outcome, rehearsal } = await w.act("applyAll", { goal: "check" });
      assert.deepEqual([outcome, rehearsal.status, w.screen.next.warnings], ["PASS", "passed", []]);
    });

    for (const how of ["Stop", "a reload"]) {
      it(`keeps the drafts after ${how}, and leaves nothing in the ${place}`, async () => {
        const { command, count } = sleeper();
        let w = await proposed({ commands: [`echo begun; ${command}`], rehearsal: { mode: modeOf(place) } });
        rig.model.script(...right);
        await w.begin("approve", { goal: "rehearse" });
        await until("its output", () => count() && w.screen.section("Rehearsal").rows[0].output === "begun");
        if (how === "Stop") await w.click("Stop");
        else w = await w.restart();
        assert.deepEqual(
          [w.summary.busy, w.summary.rehearsal, w.statuses],
          [false, undefined, ["proposed", "proposed"]],
        );
        assert.match(w.summary.notice, /The drafts are kept/);
        await until("it to be gone", () => !count() && !stageFolders().length);
      });
    }
  }

  it("ends at the limit", async () => {
    const w = await proposed({ rehearsal: { rounds: 2 } });
    const { rehearsal } = await rehearse(
      w,
      ...wrong,
      blame("f.txt"),
      proposal("two\n"),
      blame("f.txt"),
      proposal("three\n"),
    );
    assert.deepEqual([rehearsal, rig.model.requests.length], [{ status: "failed", rounds: 2 }, 6]);
    assert.match(w.screen.next.warnings[0], /fails after 2 rounds/);
    assert.equal(w.screen.next.primary.label, "Rehearse again");
  });

  for (const [name, replies, trials, words] of [
    ["no file is blamed", [blame()], 1, /no draft at fault/],
    ["the repair changes nothing", [blame("f.txt"), proposal("wrong\n")], 1, /changed nothing/],
    ["the repair is only words", [blame("f.txt"), "It is fine."], 1, /changed nothing/],
    [
      "a repair goes back",
      [blame("f.txt"), proposal("two\n"), blame("f.txt"), proposal("wrong\n")],
      3,
      /after 2 rounds/,
    ],
    ["the model fails", [blame("f.txt"), { status: 401 }], 1, /repair is not finished/],
  ]) {
    it(`ends with its drafts when ${name}`, async () => {
      const w = await proposed();
      const { rehearsal } = await rehearse(w, ...wrong, ...replies);
      assert.deepEqual(
        [rehearsal.status, w.task.trials.length, await drafts(w)],
        ["failed", trials, ["wrong\n", "G\n"]],
      );
      assert.match(w.screen.next.warnings[0], words);
    });
  }

  it("keeps a draft whose repair is stopped, and goes on from there", async () => {
    const w = await proposed();
    rig.model.script(...wrong, blame("f.txt"), { hang: true });
    await w.begin("approve", { goal: "rehearse" });
    await until("the repair", () => rig.model.requests.length === 4);
    assert.deepEqual([w.summary.rehearsal, w.statuses], [{ status: "running", rounds: 1 }, ["running", "proposed"]]);
    await w.click("Stop");
    assert.deepEqual(await drafts(w), ["wrong\n", "G\n"]);
    rig.model.script(proposal(edit("wrong", "right")));
    assert.equal((await w.click("Rehearse again")).rehearsal.status, "passed");
  });

  for (const isSaved of [true, false]) {
    it(`lets no repair replace what the developer ${isSaved ? "saves" : "types"} meanwhile`, async () => {
      const w = await proposed();
      rig.model.script(...wrong, blame("f.txt"));
      rig.model.respond(async () => {
        const { step } = w.drafts[0];
        if (isSaved) await w.begin("editProposal", { step, text: "mine\n" });
        else w.editor.proposal = { [step]: "mine\n" };
        return proposal("right\n");
      });
      const { rehearsal } = await w.act("approve", { goal: "rehearse" });
      assert.deepEqual([rehearsal.status, await drafts(w)], ["stale", ["mine\n", "G\n"]]);
    });
  }

  it("flags a repair of a test, also after an amendment", async () => {
    const w = await proposed({
      files: { ...files, "f.test.js": "t\n" },
      entries: [editOf("f.txt"), editOf("f.test.js")],
    });
    await rehearse(w, proposal("wrong\n"), proposal("T\n"), blame("f.test.js", "g.txt"));
    assert.deepEqual([w.summary.state, w.screen.next.primary.label], ["PROPOSED", "Approve and rehearse"]);
    await rehearse(w, proposal("weak\n"), proposal("G\n"), blame("f.txt"), proposal("right\n"));
    assert.deepEqual([w.summary.rehearsal.status, await drafts(w)], ["passed", ["right\n", "weak\n", "G\n"]]);
    assert.match(w.screen.next.warnings.join(), /^`f.test.js`: A repair changed a test[^`]*$/);
    assert.deepEqual(story(w)[2], ["f.test.js", "a test was changed"]);
  });

  it("lets a repair take a draft back", async () => {
    const w = await proposed({ commands: ["grep -x g g.txt"] });
    const { rehearsal } = await rehearse(w, ...right, blame("g.txt"), proposal("g\n"));
    assert.deepEqual([rehearsal.status, await drafts(w)], ["passed", ["right\n"]]);
    assert.match(rig.model.requests[2].system, /It passes without the drafts/);
  });

  it("lets a repair take a deletion back", async () => {
    const w = await proposed({
      entries: [editOf("f.txt"), { path: "g.txt", action: "delete", change: "" }],
      commands: ["test -f g.txt"],
    });
    const { rehearsal } = await rehearse(w, proposal("right\n"), blame("g.txt"), proposal("g\n"));
    assert.deepEqual([rehearsal.status, await drafts(w)], ["passed", ["right\n"]]);
  });

  for (const [how, replies] of [
    ["takes its draft back", [blame("test/a.sh"), proposal("true\n")]],
    [
      "comes by way of another file's",
      [blame("f.txt"), { calls: [...proposal("two\n").calls, ...blame("test/a.sh").calls] }, proposal("exit 0\n")],
    ],
  ]) {
    it(`flags a repair of a test that ${how}`, async () => {
      const w = await proposed({
        files: { ...files, "test/a.sh": "true\n" },
        entries: [editOf("f.txt"), editOf("test/a.sh")],
        commands: ["sh test/a.sh"],
      });
      assert.equal(
        (await rehearse(w, proposal("wrong\n"), proposal("false\n"), ...replies)).rehearsal.status,
        "passed",
      );
      assert.match(w.screen.next.warnings.join(), /`test\/a.sh`: A repair changed a test/);
    });
  }

  it("drafts a file once more when a later file's session asks for that, and no more often", async () => {
    const asking = (text, path) => ({ calls: [...proposal(text).calls, ...blame(path).calls] });
    const w = await proposed();
    assert.equal(
      (await rehearse(w, proposal("wrong\n"), asking("G\n", "f.txt"), proposal("right\n"))).rehearsal.status,
      "passed",
    );
    const circling = await proposed();
    rig.model.respond(({ marker }) =>
      asking(`${rig.model.requests.length}\n`, marker.endsWith("f.txt") ? "g.txt" : "f.txt"),
    );
    await rehearse(circling);
    assert.equal(rig.model.requests.length, 4);
  });

  it("repairs for a generator that fails, and runs no check before it passes", async () => {
    const entries = [
      editOf("f.txt"),
      { path: "out.txt", action: "generate", change: "", command: "grep right f.txt > out.txt" },
    ];
    const w = await proposed({ entries, commands: ["test -s out.txt"] });
    await rehearse(w, proposal("wrong\n"), blame("f.txt"), proposal("right\n"));
    assert.deepEqual(
      [w.task.trials.map(({ runs }) => runs.length), await drafts(w)],
      [
        [1, 2],
        ["right\n", "right\n"],
      ],
    );
  });

  it("says so when a generated file comes out differently for real", async () => {
    const command = "printenv TASK_CONTRACT_REHEARSAL > g.txt; echo end >> g.txt";
    const w = await proposed({ entries: [{ path: "g.txt", action: "generate", change: "", command }], commands: [] });
    await rehearse(w);
    await w.act("applyAll");
    assert.match(w.screen.next.warnings.join(), /made `g.txt` differently/);
  });

  for (const [name, change] of [
    ["a draft", (w) => w.act("editProposal", { step: w.drafts[1].step, text: "mine\n" })],
    ["a drafted file", (w) => w.save({ "g.txt": "mine\n" })],
    ["another file", (w) => w.save({ "other.txt": "mine\n" })],
    ["the check", (w) => w.act("editCheck", { index: 0, command: "true" })],
    ["the list of drafts", (w) => w.act("skip", { path: "g.txt" })],
  ]) {
    it(`is stale after a change to ${name}`, async () => {
      const w = await proposed();
      assert.deepEqual((await rehearse(w, ...right)).rehearsal, { status: "passed", rounds: 0 });
      await change(w);
      assert.equal(w.summary.rehearsal.status, "stale");
      assert.equal((await w.restart()).summary.rehearsal.status, "stale");
    });
  }

  it("is never the outcome", async () => {
    const w = await proposed({ commands: ['test -n "$TASK_CONTRACT_REHEARSAL"'] });
    await rehearse(w, ...right);
    assert.equal((await w.act("applyAll")).outcome, "READY FOR CHECK");
    assert.equal((await w.act("runChecks")).outcome, "FAIL");
  });

  it("shows no pass where a copy may not see the drafts", async () => {
    const big = { ".gitignore": "vendor\n", "vendor/big.txt": "" };
    const w = await proposed({ rehearsal: { mode: "copy" }, files: { ...files, ...big } });
    truncateSync(w.at("vendor/big.txt"), 30 * 2 ** 30);
    assert.equal((await rehearse(w, ...right)).rehearsal.status, "inconclusive");
    assert.match(w.screen.next.warnings[0], /may not see the drafts, because vendor/);
  });

  it("asks once for a folder before it uses a copy in place of the sandbox", async () => {
    const { PATH } = process.env;
    const w = await proposed({ rehearsal: { mode: "auto" } });
    process.env.PATH = `${w.storage}:${PATH}`;
    try {
      putFiles(w.storage, { bwrap: "#!/bin/sh\nexit 1\n" });
      chmodSync(`${w.storage}/bwrap`, 0o755);
      w.live.place = undefined;
      rig.model.script(...right);
      await w.begin("approve", { goal: "rehearse" });
      await until("the question", () => w.live.questions[0]);
      assert.match(w.screen.next.body, /sandbox/);
      assert.match((await w.click("Review the drafts without it")).notice, /Nothing was run/);
      await w.begin("rehearse");
      await until("the question", () => w.live.questions[0]);
      assert.equal((await w.click("Agree and rehearse")).rehearsal.status, "passed");
      assert.equal((await (await w.restart()).act("rehearse")).rehearsal.status, "passed");
    } finally {
      process.env.PATH = PATH;
    }
  });

  it("is neither offered nor started when it is off, has no command, or is under a TCAF envelope", async () => {
    const [off, bare, tcaf] = [
      await proposed({ rehearsal: { mode: "off" } }),
      await proposed({ commands: [] }),
      await proposed(),
    ];
    await tcaf.controller.open.record([{ type: "enveloped", source: "pasted", text: tcaf.task.envelope }]);
    for (const [w, why] of [
      [off, /are off/],
      [bare, /no command/],
      [tcaf, /TCAF/],
    ]) {
      assert.equal(w.screen.button("Approve and rehearse"), undefined);
      await w.refuses(why, "approve", { goal: "rehearse" });
      await w.act("approve");
      await w.refuses(why, "rehearse");
    }
  });

  it("shows a redraft the file's draft, unless the instruction has changed", async () => {
    const w = await proposed();
    await rehearse(w, ...right);
    await w.propose(edit("right", "still right"), { path: "f.txt", feedback: "More" });
    assert.deepEqual(await drafts(w), ["still right\n", "G\n"]);
    rig.model.script(submission([editOf("f.txt", "Something else"), editOf("g.txt")]));
    await w.act("reply", { text: "No", plan: true });
    await w.act("approve");
    await w.draft(edit("f", "other"));
    assert.deepEqual(await drafts(w), ["other\n", "G\n"]);
  });

  describe("try_command", () => {
    const trying = (command) => call("try_command", { command });
    const plan = submission([editOf("f.txt")]);
    const project = (rehearsal, more) =>
      rig.project({ files, git: true, rehearsal: { mode: modeOf(best), ...rehearsal }, ...more });
    const results = () => rig.model.requests.at(-1).toolResults.map((result) => JSON.stringify(result));
    const asked = (w, input) => until(`the question about ${input}`, () => w.live.questions[0]?.input === input);

    it("waits for a click, changes nothing, and is in the record", async () => {
      const w = await project();
      rig.model.script(trying("rm f.txt; cat g.txt; exit 4"), trying("echo denied"), plan);
      await w.begin("new", { request: "Go" });
      await asked(w, "rm f.txt; cat g.txt; exit 4");
      await w.begin("answerCall", { allowed: true });
      await asked(w, "echo denied");
      await w.click("Deny");
      assert.match(results().join(), /exit code 4\\ng.*declined/);
      assert.deepEqual([tree(w.root), w.summary.rehearsal], [files, undefined]);
      assert.match(
        recordMarkdown(w.task, w.controller.open.disk),
        /exit 4`, INSPECT: exit code 4.*\n.*denied`, INSPECT: declined/,
      );
    });

    it("sees the drafts so far, and needs no further click once all are allowed in the sandbox", async function () {
      if (best !== "sandbox") this.skip();
      const w = await proposed();
      rig.model.script(proposal("right\n"), trying("true"), trying("cat f.txt"), proposal("G\n"));
      await w.begin("approve", { goal: "rehearse" });
      await asked(w, "true");
      assert.match(w.screen.next.body, /ignored files and git's history/);
      await w.click("Allow all in this task");
      assert.match(results()[1], /right/);
    });

    it("needs a click for every command in a copy", async () => {
      const w = await project({ mode: "copy", commands: "allow" });
      rig.model.script(trying("true"), trying("false"), plan);
      await w.begin("new", { request: "Go" });
      await asked(w, "true");
      assert.equal(w.screen.button("Allow all in this task"), undefined);
      await w.begin("answerCall", { allowed: true, always: true });
      await asked(w, "false");
    });

    it("sends its output through the door", async function () {
      if (best !== "sandbox") this.skip();
      const key = `ghp_${"aB3dE6gH9".repeat(4)}`;
      const w = await project(
        { commands: "allow" },
        { files: { ...files, "notes.txt": key, ".gitignore": ".env", ".env": "CANARY" } },
      );
      rig.model.script(trying("cat notes.txt .env"), plan);
      await w.act("new", { request: "Go" });
      assert.doesNotMatch(JSON.stringify([rig.model.requests, w.task.steps]), new RegExp(`${key}|CANARY`));
    });

    for (const [name, rehearsal, enabled, isOffered] of [
      ["by default", {}, [], true],
      ["with commands off", { commands: "off" }, [], false],
      ["with rehearsals off", { mode: "off" }, [], false],
      ["by a list that does not name it", {}, ["read_files"], false],
      ["by a list that names it", {}, ["try_command"], true],
    ]) {
      it(`is ${isOffered ? "" : "not "}offered ${name}`, async () => {
        const w = await project(rehearsal, { settings: { policy: { enabled, blocked: [] } } });
        rig.model.script(plan);
        await w.act("new", { request: "Go" });
        assert.equal(rig.model.requests[0].tools.includes("try_command"), isOffered);
      });
    }

    it("lets a model without tools ask for one script before it plans", async () => {
      const w = await project(
        {},
        { files: { ...files, Makefile: "test:\n\t@echo SEEN-$$((6*7))\n" }, settings: { tools: "off" } },
      );
      rig.model.script('{"run": "make test"}', JSON.stringify({ goal: "Go", files: [editOf("f.txt")], checks: [] }));
      await w.begin("new", { request: "The tests fail" });
      await asked(w, "make test");
      assert.equal((await w.click("Allow once")).state, "PROPOSED");
      const offers = rig.model.requests.map(({ body }) => JSON.stringify(body.response_format).includes("make test"));
      assert.deepEqual(offers, [true, false]);
      assert.match(rig.model.requests[1].system, /SEEN-42/);
    });
  });
});
