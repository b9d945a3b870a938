import assert from "node:assert/strict";
import { spendingLine } from "../../../src/sidebar/view/spending.ts";
import { until } from "../../support/agent.js";
import { call, editOf, proposal, useRig } from "../../support/task-rig.js";

describe("task: the spending limit", () => {
  const rig = useRig();
  // In the catalogue, this model's input costs $4 for a million tokens.
  const priced = () => ({ ...rig.modelSettings, provider: "openai-native", id: "gpt-5.6" });
  const costing = (dollars, reply) => ({ ...reply, usage: { input: dollars * 250_000, output: 0 } });
  const read = call("list_files", {});
  const paused = (w, sessions = 1) => w.when(() => w.live.questions.length === sessions);
  const sent = () => rig.model.requests.length;

  async function approved(paths, settings, model = priced()) {
    const files = Object.fromEntries(paths.map((path) => [path, "a\n"]));
    const w = await rig.project({ files, model, settings: { spendingLimit: 1, ...settings } });
    const entries = paths.map((path) => ({ ...editOf(path), needs: [] }));
    await w.act("importContract", { text: JSON.stringify({ goal: "Change them", files: entries }), folder: w.root });
    await w.act("approve");
    return w;
  }

  it("pauses inside a session, goes on in that session, and asks again after the same sum", async () => {
    const w = await approved(["a"]);
    rig.model.script(...[0.6, 0.6, 0.9, 0.1].map((sum) => costing(sum, read)), costing(0.2, proposal("b\n")));
    await w.begin("draftAll");
    await paused(w);
    assert.deepEqual([sent(), w.summary.busy, w.summary.notice], [2, true, "Paused at the spending limit"]);
    await w.begin("answerCall", { allowed: true });
    await paused(w);
    assert.equal(sent(), 4);
    await w.click("Go on for another $1.00");
    assert.deepEqual([w.statuses, w.task.steps.length], [["proposed"], 1]);
    assert.equal(rig.model.requests[4].toolResults.length, 4);
    assert.equal(spendingLine(w.task), "600K tokens · $2.40");
  });

  it("adds up sessions that run side by side, lets a request finish, and takes one answer for all", async () => {
    const w = await approved(["a", "b", "c"], { sessionsAtOnce: 3 });
    const held = { a: Promise.withResolvers(), b: Promise.withResolvers(), c: Promise.withResolvers() };
    rig.model.respond(({ marker }) => held[marker.at(-1)].promise);
    await w.begin("draftAll");
    await until(() => sent() === 3);
    held.a.resolve(costing(0.6, read));
    held.a = Promise.withResolvers();
    await until(() => sent() === 4);
    held.b.resolve(costing(0.6, read));
    await paused(w);
    held.a.resolve(costing(0.1, read));
    held.c.resolve(costing(0.1, proposal("c\n")));
    await paused(w, 2);
    await w.when(() => w.drafts.length === 1);
    assert.equal(sent(), 4);
    rig.model.respond(costing(0.1, proposal("b\n")));
    await w.act("answerCall", { allowed: true });
    assert.deepEqual([sent(), w.statuses], [6, ["proposed", "proposed", "proposed"]]);
  });

  it("keeps the drafts on a no, and remembers through a reload what was spent and allowed", async () => {
    let w = await approved(["a", "b", "c"], { sessionsAtOnce: 1 });
    rig.model.script(costing(1, proposal("b\n")), costing(0.5, read), { hang: true });
    await w.begin("draftAll");
    await paused(w);
    await w.act("answerCall", { allowed: false });
    assert.deepEqual([sent(), w.statuses, w.live.questions], [1, ["proposed", "todo", "todo"], []]);

    w = await w.restart();
    await w.begin("draftAll");
    await paused(w);
    await w.begin("answerCall", { allowed: true });
    await until(() => sent() === 3 && w.task.steps.at(-1).usage);
    // The window closes in the middle of that session.
    w = await w.restart();
    assert.equal(spendingLine(w.task), "375K tokens · $1.50");
    rig.model.script(costing(0.5, proposal("b\n")));
    await w.begin("draftAll");
    await paused(w);
    assert.deepEqual([sent(), w.statuses], [4, ["proposed", "proposed", "running"]]);
  });

  for (const [name, failure] of [
    ["a server's error", { status: 500 }],
    ["an empty reply", { text: "", usage: { input: 0, output: 0 } }],
    ["a refused field", { status: 400, message: "Unknown parameter: prompt_cache_key" }],
  ]) {
    it(`holds back the retry after ${name}`, async () => {
      const w = await approved(["a", "b"], { sessionsAtOnce: 2 });
      const held = Promise.withResolvers();
      rig.model.respond(({ marker }) =>
        marker === "WRITE a" ? held.promise : until(() => sent() > 1).then(() => costing(1, proposal("b\n"))),
      );
      await w.begin("draftAll");
      await w.when(() => w.drafts.length === 1);
      rig.model.respond(proposal("b\n"));
      held.resolve(failure);
      await w.when(({ busy }) => !busy || w.live.questions.length);
      assert.equal(sent(), 2);
      await w.act("answerCall", { allowed: true });
      assert.deepEqual(w.statuses, ["proposed", "proposed"]);
    });
  }

  it("does not pause with no limit, or with no price, and says what it knows", async () => {
    const w = await approved(["a", "b"], { spendingLimit: 0 });
    rig.model.script(costing(9, read), costing(1, proposal("b\n")));
    await w.act("authorize", { route: "session" });
    await w.act("apply");
    w.settings.model = rig.modelSettings;
    rig.model.script(costing(2, proposal("b\n")));
    await w.act("authorize", { route: "session" });
    assert.equal(spendingLine(w.task), "3M tokens · $10.00, and some at a price that is not known");

    const local = await approved(["a"], {}, rig.modelSettings);
    assert.equal(spendingLine(local.task), undefined);
    rig.model.script(costing(9, read), costing(1, proposal("b\n")));
    await local.act("draftAll");
    assert.equal(spendingLine(local.task), "2.5M tokens · price not known");
  });
});
