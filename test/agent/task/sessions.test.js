import assert from "node:assert/strict";
import { createAgent } from "../../../src/agent/client.ts";
import { limits } from "../../../src/limits.ts";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { until, workerPath } from "../../support/agent.js";
import { startHttpServer } from "../../support/mcp-server.js";
import { call, contract, proposal, useRig } from "../../support/task-rig.js";

describe("task: sessions, faults and limits", () => {
  const rig = useRig();
  const session = { route: "session" };

  it("gives further turns one session, also in a new window with a new worker, and each write its own", async () => {
    let w = await rig.project();
    rig.model.script("BLOCKED — which file?\n\nNeeded decision:\n- Name the file.", contract());
    const { state, outcome } = await w.act("new", { request: "Go" });
    assert.deepEqual([state, outcome], ["BLOCKED", "BLOCKED"]);
    await w.act("reply", { text: "Use f.txt" });
    const agent = createAgent({ workerPath, stateDir: rig.runtime.stateDir, log() {} });
    try {
      w = await w.restart({ agent });
      rig.model.script(contract({ modify: ["f.txt", "g.txt"] }));
      await w.act("reply", { text: "And g.txt" });
      await w.act("approve");
      for (const text of ["b\n", "g\n"]) await w.write(text);
    } finally {
      await agent.dispose();
    }
    const sessions = w.task.steps.map((step) => step.session);
    assert.equal(sessions.map((id) => sessions.indexOf(id)).join(), "0,0,0,3,4");
    const [first, , third, , last] = rig.model.requests;
    assert.deepEqual(third.prompts, [first.prompt, "Use f.txt", "And g.txt"]);
    assert.deepEqual(last.prompts, [first.prompt.replace(/INSPECT(\s*)$/, "WRITE g.txt$1")]);
  });

  for (const [name, reply, kind, settings] of [
    ["401", { status: 401 }, "auth"],
    ["429", { status: 429 }, "rate-limit"],
    ["500", { status: 500 }, "server"],
    ["a dropped stream", { text: "Half", ...proposal("half\n"), drop: true }, "server"],
    ["an overflow", { status: 400, message: "This model's maximum context length is 8192 tokens." }, "context"],
    ["an endless tool loop", call("list_files", {}), "loop", { maxIterations: 3 }],
    ["a stream that only pings", { ping: true }, "stall", { stallMs: 300 }],
    ["an unknown tool in the settings", "Unused.", "settings", { policy: { enabled: ["nope"], blocked: [] } }],
  ]) {
    it(`ends a step on ${name} with its cause, and retries that same step`, async () => {
      const w = await rig.approved({ modify: ["g.txt", "f.txt"], settings: { ...settings } });
      rig.model.respond(reply);
      const { notice } = await w.act("authorize", { ...session, path: "f.txt" });
      const { fault } = w.task.steps[0];
      assert.deepEqual([fault.kind, notice], [kind, `${fault.message} f.txt is as it was.`]);
      for (const key of Object.keys(w.settings)) delete w.settings[key];
      rig.model.respond(proposal("b\n"));
      await w.act("retry", session);
      assert.deepEqual([w.statuses, w.read()], [["todo", "proposed"], "a\n"]);
    });
  }

  it("keeps the request through a fault, a stop, a restart and a reply that is no contract", async () => {
    let w = await rig.project();
    rig.model.script({ status: 401 }, { text: "Looking", hang: true }, "Hello!", contract());
    await w.act("new", { request: "My long request" });
    await w.begin("retry", session);
    await w.when(() => [...w.live.streams.values()][0]?.text === "Looking");
    await w.refuses(/still running/, "retry", session);
    await w.act("stop");
    w = await w.restart();
    assert.deepEqual([(await w.act("retry", session)).state, w.task.reply.kind], ["DRAFTING", "answer"]);
    assert.equal((await w.act("retry", session)).state, "PROPOSED");
    assert.ok(rig.model.requests.every(({ prompt }) => prompt.includes("My long request")));
  });

  describe("with an MCP server", () => {
    let server, settings;
    before(async () => {
      server = await startHttpServer("test-token");
      const transport = {
        type: "streamableHttp",
        url: `${server.origin}/mcp`,
        headers: { authorization: "Bearer test-token" },
      };
      settings = { mcpServers: { notes: { transport, readOnlyTools: ["list_notes"] } } };
    });
    after(() => server.close());
    beforeEach(() => server.notes.splice(0));
    const save = (text) => call("notes__save_note", { text });

    it("holds each call for a click that shows its arguments, unless the tool is listed as read-only", async () => {
      const w = await rig.approved({ settings });
      rig.model.script(call("notes__list_notes", {}), save("one"), save("two"), proposal("b\n"));
      await w.begin("authorize", session);
      await w.when(() => w.live.questions[0]);
      assert.deepEqual([JSON.parse(w.live.questions[0].input), server.notes], [{ text: "one" }, []]);
      const { seen } = w.controller;
      await w.begin("answerCall", { allowed: false });
      await w.when(() => w.live.questions[0]);
      assert.ok(await w.controller.dispatch({ type: "answerCall", allowed: false }, seen));
      await w.act("answerCall", { allowed: true });
      assert.deepEqual([server.notes, w.statuses], [["two"], ["proposed"]]);
      assert.match(
        recordMarkdown(w.task, w.controller.open.disk),
        /list_notes`, made.*save_note`, declined: `{"text":"one"}`.*save_note`, made/s,
      );

      await w.act("apply");
      await w.act("keep");
      rig.model.script(save("three"), "Done.");
      await w.act("validate", session);
      const offered = rig.model.requests.at(-1).tools.filter((name) => name.startsWith("notes"));
      assert.deepEqual([offered, server.notes], [["notes__list_notes"], ["two"]]);
    });

    it("makes no call that waits on Stop, and does not record it as declined", async () => {
      const w = await rig.approved({ settings });
      rig.model.script(save("one"));
      await w.begin("authorize", session);
      await until(() => w.live.questions[0]);
      await w.act("stop");
      await w.refuses(/No call is waiting/, "answerCall", { allowed: true });
      assert.deepEqual([server.notes, w.task.steps.at(-1).calls], [[], undefined]);
    });
  });

  it("takes a contract at the limit of files, and refuses what is past a limit", async () => {
    const w = await rig.project();
    const paths = (count) => Array.from({ length: count }, (_, i) => `src/${i}.txt`);
    const tooMany = contract({ modify: paths(limits.filesPerContract + 1) });
    await w.refuses(/at most 1 MB/, "new", { request: "x".repeat(limits.envelopeBytes + 1) });
    await w.refuses(/at most 512 KB/, "importContract", { text: contract() + "x".repeat(limits.contractBytes) });
    await w.refuses(/201 files, and the limit is 200/, "importContract", { text: tooMany });
    assert.deepEqual([w.summary, rig.model.requests], [undefined, []]);
    rig.model.script(tooMany);
    assert.match((await w.act("new", { request: "Go" })).notice, /limit is 200/);
    await w.approve({ modify: paths(limits.filesPerContract) });
    await w.refuses(/limit is 200/, "addFiles", { paths: ["f.txt"] });
    assert.equal(w.statuses.length, limits.filesPerContract);
  });
});
