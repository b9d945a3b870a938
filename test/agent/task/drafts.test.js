import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { builtInEnvelope } from "../../../src/tcaf/built-in.ts";
import { until } from "../../support/agent.js";
import { putFiles } from "../../support/target.js";
import { call, contract, edit, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

describe("task: the pace of writing", () => {
  const rig = useRig();
  const files = { "a.txt": "a1\na2\na3\n", "b.txt": "b\n" };
  const modify = ["a.txt", "b.txt", "new/c.txt"];
  const drafts = ["a1\na2\nA3\n", "B\n", "C\n"];
  const applied = { "a.txt": drafts[0], "b.txt": "B\n", new: null, "new/c.txt": "C\n" };
  const approved = (options) => rig.approved({ files, modify, ...options });

  async function drafted(options) {
    const w = await approved(options);
    await w.draft(...drafts);
    return w;
  }

  it("applies, keeps and starts the next file in one click, and after the last runs the checks that it names", async () => {
    const w = await approved({ modify: ["a.txt", "b.txt"], checks: ["`exit 0`"] });
    await w.propose("A\n");
    rig.model.script(proposal("B\n"));
    await w.click("Apply and draft `b.txt`");
    assert.deepEqual([w.statuses, w.read("a.txt"), w.read("b.txt")], [["kept", "proposed"], "A\n", "b\n"]);
    assert.equal((await w.click("Apply and run the checks")).outcome, "PASS");
  });

  it("runs no check unless the click names it", async () => {
    const w = await approved({ modify: ["a.txt"], checks: ["`exit 0`"] });
    await w.propose("A\n");
    await w.act("apply", { goal: "writeNext" });
    assert.deepEqual([w.statuses, w.checks], [["kept"], ["pending"]]);
  });

  it("stops at each actual diff under a TCAF envelope", async () => {
    const w = await rig.project({ files });
    rig.model.script(contract({ modify }));
    await w.act("new", { request: builtInEnvelope("Go").replace("Task Contract", "TCAF") });
    assert.equal(w.task.source, "pasted");
    await w.act("approve");
    await w.refuses(/TCAF envelope/, "draftAll");
    await w.propose("A\n");
    assert.equal(w.screen.next.primary.label, "Apply");
    await w.act("apply", { goal: "writeNext" });
    assert.deepEqual(w.statuses, ["written", "todo", "todo"]);
  });

  it("drafts each file in a fresh session, never idle between them, and writes nothing", async () => {
    const w = await approved();
    const idle = [];
    w.controller.onDidChange(() => w.summary.busy || idle.push(w.statuses.join()));
    await w.draft(...drafts);
    assert.deepEqual(
      [...new Set(idle)].filter((statuses) => statuses.includes("proposed")),
      ["proposed,proposed,proposed"],
    );
    assert.deepEqual(tree(w.root), files);
    assert.deepEqual(
      rig.model.requests.map(({ marker, prompts }) => [marker, prompts.length]),
      modify.map((path) => [`WRITE ${path}`, 1]),
    );
    assert.equal(new Set(w.task.steps.map(({ session }) => session)).size, 3);
  });

  it("shows drafts to later prompts, reads, listings and searches", async () => {
    const w = await rig.project({ files: { ...files, "old.txt": "needle\n" } });
    await w.agree([
      editOf("a.txt"),
      { ...editOf("new/c.txt"), action: "create" },
      { ...editOf("old.txt", ""), action: "delete" },
      editOf("b.txt"),
    ]);
    const reads = [
      call("read_files", { files: ["a.txt", "old.txt"] }),
      call("list_files", {}),
      call("search_codebase", { queries: ["needle|a3"] }),
      call("search_codebase", { queries: ["needle"], path: "new" }),
    ];
    rig.model.script(proposal("needle in a\n"), proposal("needle in c\n"), {
      calls: reads.flatMap(({ calls }) => calls),
    });
    await w.draft("B\n");
    const { system, toolResults } = rig.model.requests.at(-1);
    assert.match(system, /Changed so far: a\.txt[^#]*\+needle in a/);
    assert.match(toolResults[0], /needle in a\n\n==> old\.txt <==\nThe file does not exist/);
    assert.deepEqual(toolResults.slice(1), [
      "a.txt\nb.txt\nnew/c.txt",
      "==> needle|a3 <==\na.txt\n1:needle in a\nnew/c.txt\n1:needle in c",
      "==> needle <==\nnew/c.txt\n1:needle in c",
    ]);
  });

  it("keeps drafts across a restart, applies all, and undoes the lot", async () => {
    const w = await (await drafted()).restart();
    await w.click("Apply");
    assert.deepEqual([tree(w.root), w.statuses], [applied, ["kept", "kept", "kept"]]);
    await w.click("Undo 3 files");
    assert.deepEqual([tree(w.root), w.statuses], [files, ["todo", "todo", "todo"]]);
  });

  it("applies a draft as it was edited, also unsaved, redone or not at all", async () => {
    const w = await drafted();
    await w.act("skip", { path: "new/c.txt" });
    await w.propose("B again\n", { path: "b.txt", feedback: "Say again" });
    assert.match(rig.model.requests.at(-1).system, /# b.txt\n`+\nB\n[\s\S]*Say again/);
    w.editor.proposal = { [w.drafts[0].step]: "by hand\n" };
    await w.act("applyAll");
    assert.deepEqual(
      [tree(w.root), w.statuses],
      [{ "a.txt": "by hand\n", "b.txt": "B again\n" }, ["kept", "kept", "skipped"]],
    );
  });

  it("writes nothing while one file has changed, and can lay its draft over the change", async () => {
    const w = await drafted();
    putFiles(w.root, { "a.txt": "mine\na2\na3\n" });
    await w.refuses(/a\.txt has changed since it was drafted/, "applyAll");
    assert.deepEqual(
      [tree(w.root), w.statuses],
      [{ ...files, "a.txt": "mine\na2\na3\n" }, ["changed", "proposed", "proposed"]],
    );
    await w.click("Update the draft");
    await w.act("applyAll");
    assert.deepEqual(tree(w.root), { ...applied, "a.txt": "mine\na2\nA3\n" });
  });

  it("writes nothing while one file is unsaved", async () => {
    const w = await drafted();
    w.editor.unsaved.add(w.at("b.txt"));
    await w.refuses(/b\.txt has unsaved changes/, "applyAll");
    assert.deepEqual(tree(w.root), files);
  });

  it("puts back what it wrote when a later file cannot be written", async () => {
    const w = await approved({ modify: ["new/c.txt", "a.txt", "b.txt"] });
    await w.draft(drafts[2], drafts[0], drafts[1]);
    chmodSync(w.at("b.txt"), 0o444);
    await w.refuses(/b\.txt is read-only/, "applyAll");
    assert.deepEqual([tree(w.root), w.statuses], [files, ["proposed", "proposed", "proposed"]]);
  });

  it("goes on past a file that needs no change, and stops at a fault or on Stop with its drafts", async () => {
    const w = await approved({ modify: [...modify, "d.txt"] });
    rig.model.script(call("request_changes", { reason: "Fine", files: [] }), proposal("B\n"), { status: 401 });
    assert.match((await w.act("draftAll")).notice, /API key/);
    assert.deepEqual([w.statuses, rig.model.requests.length], [["todo", "proposed", "todo", "todo"], 3]);
    rig.model.script({ hang: true });
    await w.begin("draftAll");
    await until(() => rig.model.requests.length === 4);
    assert.equal(rig.model.requests[3].marker, "WRITE new/c.txt");
    await w.act("stop");
    assert.deepEqual([w.statuses, rig.model.requests.length], [["todo", "proposed", "todo", "todo"], 4]);
  });

  it("holds drafts through an amendment, and drops those that it takes out or asks more of", async () => {
    const w = await rig.project({ files });
    await w.agree(modify.map((path) => ({ ...editOf(path), action: path in files ? "edit" : "create" })));
    await w.draft(...drafts);
    rig.model.script(submission([editOf("a.txt"), editOf("b.txt", "More")]));
    await w.act("reply", { text: "Less of c, more of b", plan: true });
    await w.refuses(/amendment first/, "applyAll");
    await w.act("approve");
    assert.deepEqual([w.statuses, w.drafts.length], [["proposed", "todo"], 1]);
  });

  it("gives a write in a long contract only the earlier changes that fit", async function () {
    this.timeout(120_000);
    const paths = Array.from({ length: 30 }, (_, n) => `f${n}.txt`);
    const settings = { contextTokens: 4096 };
    const w = await rig.approved({
      files: Object.fromEntries(paths.map((path) => [path, "x\n"])),
      modify: paths,
      settings,
    });
    rig.model.respond(proposal(edit("x", "a long new line\n".repeat(60))));
    await w.act("draftAll");
    assert.equal(w.drafts.length, 30);
    const { system } = rig.model.requests.at(-1);
    assert.match(system, /Changed so far: f0\.txt\n```/);
    assert.ok(system.length < 4096 * 3 * 0.75);
  });
});
