import assert from "node:assert/strict";
import { edit, proposal, useRig } from "../../support/task-rig.js";

describe("task: a small context window", () => {
  const rig = useRig();
  // It is sent whole to a model with room for it.
  const text = Array.from({ length: 560 }, (_, at) => `export const value${at + 900} = ${at + 900};\n`).join("");
  const change = proposal(edit("value1234 = 1234;", "value1234 = 0;"));
  const WINDOW_BYTES = 5000 * 3.5;

  async function written(settings, prepare = () => {}) {
    const w = await rig.project({ files: { "f.txt": text }, settings });
    await w.act("importContract", { text: "Goal: Reset one value\nModify: f.txt — set value1234 to zero" });
    await w.act("approve");
    prepare();
    await w.act("authorize", { route: "session" });
    await w.act("apply");
    assert.equal(w.read(), text.replace("value1234 = 1234;", "value1234 = 0;"));
    const { system, bytes } = rig.model.requests.at(-1);
    assert.match(system, /f\.txt, in part[\s\S]*value1233 = 1233;\n.*value1234 = 1234;/);
    assert.ok(bytes < WINDOW_BYTES, `${bytes} bytes`);
    return rig.model.requests.length;
  }

  it("that is set gets the relevant part of a long file at once", async () => {
    assert.equal(await written({ contextTokens: 5000 }, () => rig.model.respond(change)), 1);
  });

  it("that the server lists does too", async () => {
    const requests = await written({}, () => {
      rig.model.describe({ "/v1/models": { data: [{ id: "other" }, { id: "scripted", max_model_len: 5000 }] } });
      rig.model.respond(change);
    });
    assert.equal(requests, 1);
  });

  it("is asked for once in a task, and again after a step that failed", async () => {
    const w = await rig.approved({ files: { "f.txt": "a\n", "g.txt": text }, modify: ["f.txt", "g.txt"] });
    await w.writeAndKeep("b\n");
    rig.model.describe({ "/v1/models": { data: [{ id: "scripted", max_model_len: 5000 }] } });
    rig.model.script({ status: 400 }, change);
    await w.act("authorize", { route: "session" });
    await w.act("authorize", { route: "session" });
    assert.deepEqual(
      rig.model.requests.slice(1).map(({ bytes }) => bytes < WINDOW_BYTES),
      [false, true],
    );
  });

  it("that was only guessed is asked for again at the next step", async () => {
    const model = { ...rig.modelSettings, provider: "lmstudio" };
    const w = await rig.approved({ model, files: { "f.txt": "a\n", "g.txt": text }, modify: ["f.txt", "g.txt"] });
    const list = (fields) => rig.model.describe({ "/api/v0/models": { data: [{ id: "scripted", ...fields }] } });
    list({ state: "not-loaded" });
    rig.model.script({ status: 500 });
    await w.writeAndKeep("b\n");
    list({ state: "loaded", loaded_context_length: 64_000 });
    rig.model.script(change);
    await w.act("authorize", { route: "session" });
    assert.ok(rig.model.requests.at(-1).system.includes(text.trim()));
  });

  it("that overflows gets less", async () => {
    const refusal = { status: 400, message: "the request exceeds the available context size" };
    assert.equal(
      await written({}, () => rig.model.respond(({ bytes }) => (bytes > WINDOW_BYTES ? refusal : change))),
      2,
    );
  });

  it("that the server cuts in silence gives no proposal from the cut prompt", async () => {
    const blind = { ...proposal("guessed\n"), usage: { input: 4096, output: 5 } };
    assert.equal(await written({}, () => rig.model.respond(({ bytes }) => (bytes > WINDOW_BYTES ? blind : change))), 2);
  });
});
