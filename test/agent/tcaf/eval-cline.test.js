import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attemptWithCline } from "../../../scripts/eval/cline.js";
import { smallTasks } from "../../../scripts/eval/small-tasks.js";
import { startModel } from "../../support/scripted-model.js";
import { stageFolders } from "../../support/stage.js";
import { makeProject } from "../../support/target.js";
import { call } from "../../support/task-rig.js";

(process.platform === "linux" ? describe : describe.skip)("the evaluation's Cline baseline", function () {
  this.timeout(180_000);
  const [task] = smallTasks;
  const apiKey = "canary-0123456789abcdef";
  let model;
  let scratch;
  beforeEach(async () => {
    model = await startModel();
    scratch = makeProject({}, { git: false });
    process.env.EVAL_CANARY = apiKey;
  });
  afterEach(() => {
    delete process.env.EVAL_CANARY;
    return model.close();
  });

  function run(baselineRequests) {
    const settings = { model: { provider: "openai-compatible", id: "scripted", baseUrl: model.baseUrl, apiKey } };
    return attemptWithCline(task, { scratch, settings, baselineRequests });
  }

  it("judges what the session leaves, and keeps its tools and its key apart from the machine", async () => {
    const outside = makeProject({ "canary.txt": "private words" }, { git: false });
    const canary = join(outside, "canary.txt");
    const reach = `node -e 'fetch("${model.origin}").then(() => console.log("net", "open"), () => console.log("net", "shut"))'`;
    const replies = [
      call("editor", { path: join(scratch, "shop/src/config.js"), old_text: "10", new_text: "25" }),
      call("run_commands", { commands: ["grep max src/config.js; rm src/legacy.js; echo x > notes.txt; exit 3"] }),
      call("read_files", { files: [{ path: canary }] }),
      call("editor", { path: join(outside, "made.txt"), new_text: "made" }),
      call("run_commands", {
        commands: [`cat ${canary}; echo x > ${canary}`, "env | grep -e CANARY -e ^HOME=", reach],
      }),
      { text: "Done." },
    ];
    model.script(...replies.map((reply) => ({ ...reply, usage: { input: 100, output: 10 } })));
    const { passed, requests, inputTokens, outputTokens, changedOthers, calls, fault } = await run(50);

    assert.deepEqual([fault, passed, requests, inputTokens, outputTokens], [undefined, true, 6, 600, 60]);
    assert.deepEqual([changedOthers.sort(), calls.length], [["notes.txt", "src/legacy.js"], 7]);
    const { headers, body } = model.requests.at(-1);
    const seen = JSON.stringify(body.messages.filter(({ role }) => role === "tool"));
    for (const shown of ["maxItems = 25", "HOME=/", "net shut"]) assert.ok(seen.includes(shown), `${shown} in ${seen}`);
    for (const hidden of [apiKey, "private words"]) assert.ok(!seen.includes(hidden), `${hidden} in ${seen}`);
    assert.equal(headers.authorization, `Bearer ${apiKey}`);
    assert.deepEqual([readdirSync(outside), readFileSync(canary, "utf8")], [["canary.txt"], "private words"]);
    assert.deepEqual([readdirSync(scratch), stageFolders()], [[], []]);
    // A tool that a later SDK adds might not go through the sandbox.
    const offered = body.tools.map((tool) => tool.function.name).sort();
    assert.deepEqual(offered, ["editor", "fetch_web_content", "read_files", "run_commands", "search_codebase"]);
  });

  it("tells a session once to go ahead, if it ends with nothing changed", async () => {
    const edit = call("editor", { path: join(scratch, "shop/src/config.js"), old_text: "10", new_text: "25" });
    const replies = [{ text: "I would raise the limit." }, edit, { text: "Done." }];
    model.script(...replies.map((reply) => ({ ...reply, usage: { input: 100, output: 10 } })));
    const { passed, wasProse, requests, inputTokens, outputTokens } = await run(50);
    assert.deepEqual([passed, wasProse, requests, inputTokens, outputTokens], [true, true, 3, 300, 30]);
    assert.match(JSON.stringify(model.requests[1].body.messages.slice(-2)), /raise the limit.*Go ahead/);
  });

  it("ends a session at its limit, and still counts it", async () => {
    model.respond(() => call("search_codebase", { queries: [`maxItems|${model.requests.length}`] }));
    const { passed, requests, inputTokens, fault, calls } = await run(2);
    assert.deepEqual([passed, requests, model.requests.length], [false, 2, 2]);
    assert.ok(fault && inputTokens > 0);
    assert.match(calls[0].answer, /config\.js/);
  });
});
