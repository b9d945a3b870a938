import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../../src/limits.ts";
import { filesUnder, recordingTool, startRuntime } from "../../support/agent.js";
import { startModel } from "../../support/scripted-model.js";

describe("runtime: faults", () => {
  let runtime, model, run;
  before(async () => {
    runtime = await startRuntime();
    ({ model, run } = runtime);
  });
  after(() => runtime.close());
  beforeEach(() => model.reset());

  const overflow = "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.";
  const llamaOverflow = "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it";
  for (const [name, reply, kind, message, requests, retries] of [
    ["401", { status: 401, message: "Bad key" }, "auth", /did not accept the API key \(HTTP 401\): "Bad key"/, 1, 0],
    ["404", { status: 404 }, "settings", /does not know "scripted".*base URL/, 1, 0],
    ["400", { status: 400, message: "No tools here" }, "other", /HTTP 400.*No tools here/, 1, 0],
    ["429", { status: 429 }, "rate-limit", /rate limit.*HTTP 429/, 4, 3],
    ["500", { status: 500 }, "server", /server failed \(HTTP 500\)/, 4, 3],
    ["an overflow", { status: 400, message: overflow }, "context", /context window/, 1, 0],
    ["llama.cpp's overflow", { status: 400, message: llamaOverflow }, "context", /context window/, 1, 0],
    ["a stream dropped in the text", { text: "Half", drop: true }, "server", /connection dropped/, 1, 0],
    ["text that is always cut off", { text: "Long", cutOff: true }, "cut-off", /output limit/, 4, 3],
  ]) {
    it(`explains ${name}, and the next try works`, async () => {
      model.respond(reply);
      const { fault, finishReason, told } = await run();
      assert.match(fault.message, message);
      assert.deepEqual([fault.kind, finishReason], [kind, "error"]);
      assert.deepEqual([model.requests.length, told("retry").length], [requests, retries]);
      model.respond("Fine.");
      assert.equal((await run()).text, "Fine.");
    });
  }

  it("shows a retry before the wait for it, and recovers", async () => {
    const seen = [];
    model.script({ status: 429, retryAfter: 0.2 }, { drop: true }, "", "Fine.");
    const onProgress = ({ type, text }) => type === "retry" && seen.push([model.requests.length, text]);
    const { text, fault } = await run({}, { onProgress });
    assert.deepEqual([text, fault], ["Fine.", undefined]);
    assert.deepEqual(seen[0], [
      1,
      `The provider's rate limit was reached (HTTP 429): "Scripted HTTP 429". Trying again.`,
    ]);
    assert.match(seen[1][1], /connection broke/);
    assert.match(seen[2][1], /empty/);
  });

  it("blames the tools for empty replies from Ollama, and only if there were tools", async () => {
    model.respond("");
    const ollama = { provider: "ollama", baseUrl: new URL(model.baseUrl).origin };
    const kindWith = async (...tools) => (await run({ model: ollama, tools })).fault.kind;
    assert.deepEqual([await kindWith(recordingTool("read_files")), await kindWith()], ["tools", "server"]);
  });

  it("takes the arguments out of a call that wraps them in another call", async () => {
    const [read, propose] = ["read_files", "propose_write"].map((name) => recordingTool(name));
    const own = { type: "text", arguments: { path: "b" } };
    const calls = [{ type: "read_files", arguments: { path: "a" } }, own].map((input) => ({ name: read.name, input }));
    const wrapped = { name: propose.name, arguments: { content: "x" } };
    model.script({ calls }, { calls: [{ name: propose.name, input: wrapped }] });
    await run({ tools: [read, propose] });
    assert.deepEqual([read.inputs, propose.inputs], [[{ path: "a" }, own], [{ content: "x" }]]);
  });

  it("runs no call from a dropped stream", async () => {
    const propose = recordingTool("propose_write");
    model.respond({ text: "Here.", calls: [{ name: "propose_write", input: { content: "x" } }], drop: true });
    const { fault } = await run({ tools: [propose] });
    assert.deepEqual([fault.kind, propose.inputs], ["server", []]);
  });

  it("names a server that is not there", async () => {
    const gone = await startModel();
    await gone.close();
    const { fault, told } = await run({ model: { baseUrl: gone.baseUrl } });
    assert.deepEqual([fault.kind, told("retry")], ["unreachable", []]);
    assert.ok(fault.message.startsWith(`Could not reach ${gone.origin} (connect ECONNREFUSED`), fault.message);
  });

  const emptyDelta = 'data: {"choices":[{"index":0,"delta":{}}]}\n\n';
  for (const reply of [{ ping: true }, { ping: emptyDelta }, { hang: true }, { text: "Well", hang: true }]) {
    it(`ends the stall ${JSON.stringify(reply)}`, async () => {
      model.respond(reply);
      assert.equal((await run({ stallMs: 300 })).fault.kind, "stall");
    });
  }

  it("counts neither a slow stream nor a slow tool as a stall", async () => {
    const slow = recordingTool("read_files", () => sleep(1200, "Read."));
    const input = JSON.stringify({ path: "a" }).split("");
    model.script({ calls: [{ name: "read_files", input }], delayMs: 100 }, { text: Array(11).fill("."), delayMs: 100 });
    const { fault, text } = await run({ stallMs: 1000, tools: [slow] });
    assert.deepEqual([fault, text.length, slow.inputs], [undefined, 11, [{ path: "a" }]]);
  });

  it("caps a loop of varied calls", async () => {
    model.respond(() => ({ calls: [{ name: "read_files", input: { path: `f${model.requests.length}` } }] }));
    const { fault, iterations } = await run({ tools: [recordingTool("read_files")], maxIterations: 6 });
    assert.match(fault.message, /limit of 6 iterations/);
    assert.deepEqual([fault.kind, iterations, model.requests.length], ["loop", 6, 6]);
  });

  it("ends a loop of the same call before the cap", async () => {
    model.respond({ calls: [{ name: "read_files", input: { path: "a" } }] });
    const { fault } = await run({ tools: [recordingTool("read_files")], maxIterations: 40 });
    assert.deepEqual([fault.kind, model.requests.length], ["loop", 5]);
    assert.match(fault.message, /stuck in a loop/);
  });

  it("ends a loop of failing calls, counted from the last success", async () => {
    const read = recordingTool("read_files", async ({ path }) => (path === "f3" ? "Read." : assert.fail("No.")));
    model.respond(() => ({ calls: [{ name: "read_files", input: { path: `f${model.requests.length}` } }] }));
    const { fault } = await run({ tools: [read], maxIterations: 40 });
    assert.match(fault.message, /stuck in a loop/);
    assert.equal(model.requests.length, 3 + 6);
  });

  it("does not count an earlier turn's calls towards a loop", async () => {
    const turn = { sessionId: crypto.randomUUID(), keep: true, tools: [recordingTool("read_files")] };
    model.script(...Array(5).fill({ calls: [{ name: "read_files" }] }), "Fine.");
    assert.equal((await run(turn)).fault.kind, "loop");
    assert.equal((await run({ ...turn, resume: true })).text, "Fine.");
  });

  it("ends a reply past the size limit", async () => {
    model.respond({ text: Array(5).fill("x".repeat(limits.replyBytes / 4)), hang: true });
    assert.match((await run()).fault.message, /passed the limit of 2 MB/);
  });

  it("keeps a key that the provider quotes out of messages, logs and files", async () => {
    const apiKey = "sk-quoted-back-0123456789";
    model.script({ status: 500, message: `Oops ${apiKey}` }, { status: 401, message: `Incorrect key: ${apiKey}` });
    const result = await run({ model: { apiKey }, keep: true, prompt: `Why does ${apiKey} fail?` });
    assert.match(result.fault.message, /Incorrect key: \[redacted\]/);
    const files = await filesUnder(runtime.stateDir);
    assert.ok(files.some(({ text }) => text.includes("Why does [redacted] fail?")));
    assert.deepEqual(
      files.filter(({ text }) => text.includes(apiKey)).map(({ path }) => path),
      [],
    );
    assert.ok(!JSON.stringify([result, runtime.log]).includes(apiKey));
  });
});
