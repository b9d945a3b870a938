import assert from "node:assert/strict";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pastTasks, storeFor } from "../../../src/store/tasks.ts";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { recordOf } from "../../../src/task/record.ts";
import { until } from "../../support/agent.js";
import * as demo from "../../support/demo.js";
import { git, makeProject, putFiles } from "../../support/target.js";
import { contract, tree, useRig } from "../../support/task-rig.js";

describe("task: acceptance, commit and history", () => {
  const rig = useRig();
  const session = { route: "session" };
  const hook = (w, script) => writeFileSync(w.at(".git/hooks/pre-commit"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const history = async (w) => (await pastTasks(storeFor(w.storage, w.root))).map(({ id, status }) => [id, status]);

  async function accepted(options) {
    const w = await rig.approved({ git: true, ...options });
    await w.writeAndKeep("b\n");
    await w.act("accept");
    return w;
  }

  it("takes the sample from a request to a commit, and gives its record", async () => {
    const apiKey = "sk-not-a-real-key-1234";
    const root = demo.copySample(makeProject({}, { git: false }));
    const w = await rig.open({ roots: [root], model: { ...rig.modelSettings, apiKey } });
    rig.model.respond((request) => {
      const reply = demo.respond(request);
      return { ...(typeof reply === "string" ? { text: reply } : reply), usage: { input: 100, output: 10 } };
    });
    await w.act("new", { request: demo.request });
    for (const [i, { path, before, after }] of demo.files.entries()) {
      await (i ? w.act("authorize", session) : w.act("approve", { goal: "writeNext", route: "session" }));
      assert.equal(w.read(path), before);
      await w.act("apply");
      assert.equal(w.read(path), after);
    }
    await w.act("keep", { goal: "check" });
    for (const type of ["validate", "accept", "commit"]) await w.act(type, session);
    assert.match(git(root, "log", "-1", "--format=%B"), /\n\nTask-Id: TODO-DUE-DATE\n/);
    assert.equal(git(root, "status", "--porcelain"), "");

    const { task, disk } = w.controller.open;
    const record = JSON.parse(JSON.stringify(recordOf(task, disk)));
    assert.deepEqual([record.version, record.state, record.outcome], [1, "COMMITTED", "PASS"]);
    assert.deepEqual([record.commit, record.changedSinceAcceptance], [git(root, "rev-parse", "HEAD").trim(), []]);
    assert.deepEqual([record.total.inputTokens, record.total.outputTokens], [800, 80]);
    assert.equal(new Set(record.steps.map((step) => step.session)).size, 5);
    assert.equal(record.steps.map((step) => step.iterations).join(), "4,1,1,1,1");
    const markdown = recordMarkdown(task, disk);
    const hashes = record.writes.flatMap(({ before, after }) => [before, after]);
    for (const part of [demo.contract, "800 tokens in", "`npm test`: **passed**, ", ...hashes]) {
      assert.ok(markdown.includes(part), part);
    }
    assert.ok(!JSON.stringify([record, markdown, w.log, tree(w.storage)]).includes(apiKey));
    const sent = await w.stored(task.steps[1].prompt);
    const { system, prompt } = rig.model.requests[4];
    assert.ok(sent.includes(system) && sent.endsWith(prompt));
  });

  for (const [status, command, outcome] of [
    ["pending", undefined, "READY FOR CHECK"],
    ["failed", "exit 1", "FAIL"],
    ["stale", "exit 0", "READY FOR CHECK"],
  ]) {
    it(`accepts over a ${status} check only with a reason, and never as PASS`, async () => {
      const w = await rig.approved({ checks: [`\`${command ?? "exit 0"}\``] });
      await w.writeAndKeep("b\n");
      if (command) await w.act("runChecks");
      if (status === "stale") await w.save({ "f.txt": "c\n" });
      await w.refuses(new RegExp(`needs a reason.*${status}`), "accept", { reason: " " });
      await w.act("accept", { reason: "Known" });
      await w.save({ "f.txt": "b\n" });
      await w.refuses(/is accepted/, "runChecks");
      assert.deepEqual([w.summary.state, w.summary.outcome, w.task.acceptance.reason], ["ACCEPTED", outcome, "Known"]);
    });
  }

  it("commits only the task's files, and marks the one that held uncommitted work", async () => {
    const files = { "f.txt": "a\n", "g.txt": "g\n", "staged.txt": "s\n", "modified.txt": "m\n" };
    const w = await rig.approved({ files, git: true, modify: ["f.txt", "g.txt", "new.txt"] });
    putFiles(w.root, { "f.txt": "mine\na\n", "staged.txt": "S\n" });
    git(w.root, "add", "staged.txt");
    for (const input of ["mine\na\nb\n", { delete: true }, "new\n"]) await w.writeAndKeep(input);
    await w.save({ "modified.txt": "M\n" });
    await w.refuses(/Accept the task first/, "commit");
    await w.act("accept");
    const marked = [...w.task.files].filter(([, file]) => file.uncommitted).map(([path]) => path);
    assert.deepEqual([marked, w.task.acceptance.outside], [["f.txt"], ["modified.txt"]]);
    await w.refuses(/Type a commit message/, "commit", { message: " " });
    await w.act("commit", { message: "Mine" });
    assert.equal(git(w.root, "show", "--name-status", "--format=%s"), "Mine\n\nM\tf.txt\nD\tg.txt\nA\tnew.txt\n");
    assert.equal(git(w.root, "status", "--porcelain"), " M f.txt\n M modified.txt\nM  staged.txt\n");
    await w.refuses(/already committed/, "commit");
  });

  it("reports a failing hook, and records that the mended file is not the accepted one", async () => {
    const w = await accepted();
    hook(w, "grep -q tidy f.txt || { echo 'Lint says no' >&2; exit 1; }");
    const commit = async (fields) => {
      await w.begin("commit", fields);
      while (w.summary.busy) await setImmediate();
      return w.summary;
    };
    const { state, notice } = await commit();
    assert.equal(state, "ACCEPTED");
    assert.match(notice, /refused the commit.*Lint says no/s);
    await w.save({ "f.txt": "tidy\n" });
    assert.equal((await commit({ everything: true })).state, "COMMITTED");
    assert.match(recordMarkdown(w.task, w.controller.open.disk), /between acceptance and commit.*`f\.txt`/);
  });

  it("can stop a slow hook, and undoes nothing under it", async () => {
    const w = await accepted();
    hook(w, "touch .git/started; sleep 20");
    await w.begin("commit");
    await until(() => existsSync(w.at(".git/started")));
    await w.refuses(/The commit is still running/, "undoTask");
    assert.match((await w.act("stop")).notice, /Nothing was committed/);
    assert.deepEqual([git(w.root, "log", "--format=%s"), w.read()], ["Start\n", "b\n"]);
  });

  it("says that a folder has no git", async () => {
    const w = await accepted({ git: false });
    assert.match((await w.act("commit")).notice, /not in a git repository/);
  });

  it("reopens a finished task with its diffs, and resumes an unfinished one", async () => {
    const w = await accepted({ git: false });
    const done = w.task.id;
    await w.approve();
    await w.propose("c\n");
    const unfinished = w.task.id;
    assert.deepEqual(await history(w), [
      [unfinished, "unfinished"],
      [done, "accepted"],
    ]);
    await w.act("reopen", { root: w.root, id: done });
    const [{ before, after }] = w.task.changes;
    assert.deepEqual([await w.stored(before), await w.stored(after)], ["a\n", "b\n"]);
    await w.act("reopen", { root: w.root, id: unfinished });
    for (const type of ["apply", "abandon"]) await w.act(type);
    assert.deepEqual([w.read(), (await history(w))[0]], ["c\n", [unfinished, "abandoned"]]);
  });

  for (const damaged of [false, true]) {
    it(`deletes a ${damaged ? "damaged" : "current"} task with its content and transcripts`, async () => {
      let w = await rig.project();
      rig.model.script(contract());
      await w.act("new", { request: "Go" });
      await w.act("approve");
      await w.write("b\n");
      const { journal, task } = w.controller.open;
      const directory = dirname(journal.file);
      const transcript = join(rig.runtime.stateDir, "transcripts", `${task.steps[0].session}.json`);
      assert.ok(existsSync(transcript));
      for (const name of process.platform === "win32" ? [] : readdirSync(w.storage, { recursive: true })) {
        assert.equal(statSync(join(w.storage, name)).mode & 0o077, 0, name);
      }
      if (damaged) {
        writeFileSync(journal.file, "?", { flag: "r+" });
        w = await w.restart();
      }
      await w.act("delete", { root: w.root, id: task.id });
      assert.deepEqual([existsSync(directory), existsSync(transcript), await history(w)], [false, false, []]);
      assert.deepEqual([w.summary, (await w.restart()).controller.notice, w.read()], [undefined, undefined, "b\n"]);
    });
  }
});
