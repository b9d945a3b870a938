import assert from "node:assert/strict";
import { until } from "../../support/agent.js";
import { blame, call, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

const files = { "f.txt": "f\n", "g.txt": "g\n", "h.txt": "h\n" };

describe("task: answers, and what later sessions are told", () => {
  const rig = useRig();
  const last = () => rig.model.requests.at(-1).system;

  for (const [how, options, reply] of [
    ["with tools", {}, "Es un {mapa}."],
    ["with the step's marker after it", {}, "Es un {mapa}.\nTCAF CLINE STEP: INSPECT"],
    ["without tools", { settings: { tools: "off" } }, JSON.stringify({ answer: "Es un {mapa}." })],
    ["without tools or a schema", { settings: { tools: "off" } }, "Es un {mapa}."],
  ]) {
    it(`takes an answer to any words, ${how}`, async () => {
      const w = await rig.project(options);
      rig.model.script(reply);
      const { notice } = await w.act("new", { request: "Explícame el store" });
      assert.deepEqual([notice, w.task.reply], [undefined, { kind: "answer", text: "Es un {mapa}." }]);
    });
  }

  for (const [second, state, answer] of [
    [{ kind: "edit", goal: "Go", files: [editOf("f.txt")] }, "PROPOSED", undefined],
    [{ kind: "explain", answer: "done" }, "DRAFTING", "It holds a."],
  ]) {
    it(`asks a small model once whether it meant its answer, and takes "${second.kind}"`, async () => {
      rig.model.describe({ "/v1/models": { data: [{ id: "scripted", meta: { n_params: 3e9 } }] } });
      const w = await rig.project();
      rig.model.script(JSON.stringify({ kind: "explain", answer: "It holds a." }), JSON.stringify(second));
      assert.deepEqual(
        [(await w.act("new", { request: "Describe it" })).state, w.task.reply?.text, rig.model.requests.length],
        [state, answer, 2],
      );
    });
  }

  for (const [request, what, secondRequest] of [
    ["Add a letter", "has only real files to choose from", /"path":\{"type":"string","enum":\["f\.txt"/],
    ["Add a letter to letters.txt", "is told so, if the developer named it", /letters\.txt does not exist/],
  ]) {
    it(`asks again when a small model names a missing file: it ${what}`, async () => {
      rig.model.describe({ "/v1/models": { data: [{ id: "scripted", meta: { n_params: 3e9 } }] } });
      const w = await rig.project();
      const plan = (path) => JSON.stringify({ goal: "Go", files: [editOf(path)] });
      rig.model.script(plan("src/letters.txt"), plan("f.txt"));
      assert.equal((await w.act("new", { request })).files[0].path, "f.txt");
      assert.match(JSON.stringify(rig.model.requests[1].body), secondRequest);
    });
  }

  it("lets a model without tools plan a request that starts like a question", async () => {
    const w = await rig.project({ settings: { tools: "off" } });
    rig.model.script(JSON.stringify({ goal: "Go", files: [editOf("f.txt")], checks: [] }));
    assert.equal((await w.act("new", { request: "Describe the flag in f.txt." })).state, "PROPOSED");
    assert.match(JSON.stringify(rig.model.requests[0].body.response_format), /"findings".*"answer"/);
  });

  it("tells INSPECT of the branch, and lets it read the branch's diff", async () => {
    const w = await rig.project({ git: true });
    await w.git("checkout", "-qb", "topic");
    await w.save({ "f.txt": "ON THE BRANCH\n" });
    await w.git("commit", "-qam", "Change f");
    rig.model.script(call("read_git", { view: "diff", ref: "main" }), "Fine.");
    await w.act("new", { request: "Review my branch" });
    assert.match(last(), /# Git\n.*topic.*main.*\n.*f\.txt/);
    assert.match(JSON.stringify(rig.model.requests[1].toolResults), /\+ON THE BRANCH/);
  });

  it("goes from a review to its findings in one click, and tells WRITE of them", async () => {
    const w = await rig.project();
    rig.model.script("Two things:\n\n1. `f.txt:1` lacks a FULL STOP.\n2. It is short.", submission([editOf("f.txt")]));
    await w.act("new", { request: "Review my branch" });
    assert.equal(w.screen.next.primary.label, "Address these");
    await w.click("Address these");
    await w.act("approve");
    await w.draft("a.\n");
    assert.match(last(), /FULL STOP.*Developer: Address these/s);
  });

  for (const route of ["session", "manual"]) {
    it(`gives WRITE a question with its answer, on the ${route} route`, async () => {
      const w = await rig.project();
      rig.model.script("BLOCKED — A: tabs, or B: SPACES?", submission([editOf("f.txt")]), proposal("b\n"));
      await w.act("new", { request: "Go" });
      await w.act("reply", { text: "B" });
      await w.act("approve");
      await w.act("authorize", { route });
      assert.match(route === "manual" ? w.editor.clipboard : last(), /B: SPACES\?\s+Developer: B/);
    });
  }

  it("shows an amended file's session the earlier draft", async () => {
    const w = await rig.project();
    await w.agree([editOf("f.txt")]);
    await w.draft("FIRST TRY\n");
    rig.model.script(submission([editOf("f.txt", "Something else")]));
    await w.act("reply", { text: "No", plan: true });
    await w.act("approve");
    await w.draft("b\n");
    assert.match(last(), /# f.txt\n`+\na\n.*earlier draft.*\+FIRST TRY/s);
  });

  it("makes a redraft and an amendment of what a proposal also asks for", async () => {
    const w = await rig.project({ files });
    await w.agree([editOf("f.txt"), editOf("g.txt")]);
    rig.model.script(proposal("F\n"), { calls: [...proposal("G\n").calls, ...blame("f.txt", "h.txt").calls] });
    await w.act("draftAll");
    assert.deepEqual([w.summary.state, w.statuses], ["PROPOSED", ["todo", "proposed", "todo"]]);
    rig.model.script(proposal("FF\n"), proposal("H\n"));
    await w.click("Approve and draft all");
    assert.deepEqual(w.statuses, ["proposed", "proposed", "proposed"]);
    for (const { system } of rig.model.requests.slice(-2)) assert.match(system, /off by one/);
  });

  it("tells INSPECT of a check that passed", async () => {
    const w = await rig.approved({ checks: ['`node -p "6 * 7000"`'] });
    await w.draft("b\n");
    await w.act("applyAll", { goal: "check" });
    rig.model.script("Fine.");
    await w.act("reply", { text: "More" });
    assert.match(last(), /passed.*42000/s);
  });

  it("gives a note to the next session without ending this one, and offers one that came too late", async () => {
    const w = await rig.project({ files });
    await w.agree([editOf("f.txt"), editOf("g.txt")]);
    const noting = (text, content) => async () => {
      await until(() => w.task.steps.at(-1).prompt);
      const { send } = w.screen.button("Ask for a change");
      assert.equal(await w.controller.dispatch({ ...send, text }, `${w.task.id}:0|`), undefined);
      return proposal(content);
    };
    rig.model.script(noting("USE TABS", "F\n"), noting("TOO LATE", "G\n"));
    await w.act("draftAll");
    assert.deepEqual(w.statuses, ["proposed", "proposed"]);
    assert.match(last(), /Developer: USE TABS/);
    assert.equal(w.screen.button("Send your request").send.text, "TOO LATE");
  });
});
