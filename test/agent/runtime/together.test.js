import assert from "node:assert/strict";
import { recordingTool, startRuntime } from "../../support/agent.js";
import { stdioServer, terseStdioServer } from "../../support/mcp-server.js";
import { startModel } from "../../support/scripted-model.js";

describe("runtime: several sessions at once", () => {
  let runtime, model;
  before(async () => {
    runtime = await startRuntime();
    ({ model } = runtime);
  });
  after(() => runtime.close());
  beforeEach(() => model.reset());

  /** Starts a session, and resolves once it has shown a wait. Stopping it resolves to its result. */
  async function waiting(changes) {
    const stop = new AbortController();
    const shown = Promise.withResolvers();
    const onProgress = ({ type, text }) => type === "retry" && shown.resolve(text);
    const ended = runtime.run(changes, { signal: stop.signal, onProgress });
    const text = await Promise.race([shown.promise, ended.then(() => "It did not wait.")]);
    return {
      text,
      ended,
      stop() {
        stop.abort();
        return ended;
      },
    };
  }

  /** Starts a session, and resolves once it is inside a tool. `resume` lets it go on to its result. */
  async function paused(changes) {
    const [entered, gate] = [Promise.withResolvers(), Promise.withResolvers()];
    const tool = recordingTool("pause", () => {
      entered.resolve();
      return gate.promise;
    });
    model.script({ calls: [{ name: "pause" }] });
    const ended = runtime.run({ tools: [tool], ...changes });
    await entered.promise;
    return {
      resume() {
        gate.resolve("Go on.");
        return ended;
      },
    };
  }

  for (const status of [429, 503]) {
    it(`all wait when one gets a ${status} with a wait, and each can be stopped`, async () => {
      model.script({ status, retryAfter: 290 });
      model.respond("Fine.");
      const first = await waiting();
      const second = await waiting({ model: { id: "another" } });
      const results = [await second.stop(), await first.stop()];
      assert.match(second.text, new RegExp(`HTTP ${status}.*Trying again in \\d+ s\\.$`));
      assert.deepEqual([results.map((each) => each.finishReason), model.requests.length], [["aborted", "aborted"], 1]);
      assert.equal((await runtime.run()).text, "Fine.", "a new start after stopping them all does not wait");
    });
  }

  it("hold the next request of a running session until the wait is over, which is no stall", async () => {
    const running = await paused({ stallMs: 2000 });
    model.script({ status: 429, retryAfter: 3 });
    model.respond("Fine.");
    await (await waiting()).stop();
    const { text, fault } = await running.resume();
    assert.deepEqual([text, fault], ["Fine.", undefined]);
    const [, refused, next] = model.requests;
    assert.ok(next.at - refused.at >= 2990, "the request came before the wait was over");
  });

  it("do not wait for another address, and a connection test does not wait at all", async () => {
    const other = await startModel();
    model.script({ status: 429, retryAfter: 290 });
    for (const each of [model, other]) each.respond("Fine.");
    const first = await waiting();
    const elsewhere = await waiting({ model: { baseUrl: other.baseUrl } });
    const fault = await runtime.agent.test({ provider: "openai-compatible", id: "scripted", baseUrl: model.baseUrl });
    await Promise.all([first.stop(), elsewhere.stop(), other.close()]);
    assert.deepEqual([elsewhere.text, fault], ["It did not wait.", undefined]);
  });

  it("do not wait for another's server error that names no wait", async () => {
    model.script({ status: 500, retryAfter: null });
    model.respond("Fine.");
    const first = await waiting();
    const second = await waiting();
    await Promise.all([first.stop(), second.stop()]);
    assert.equal(second.text, "It did not wait.");
  });

  it("keep their MCP servers when another starts with other settings", async () => {
    const coloured = (COLOUR) => ({
      mcpServers: { notes: { transport: stdioServer({ env: { COLOUR } }), readOnlyTools: ["about"] } },
    });
    const running = await paused(coloured("blue"));
    model.script("Done.", "Done.", { calls: [{ name: "notes__about" }] }, "Done.");
    await runtime.run(coloured("red"));
    await runtime.run();
    await running.resume();
    assert.match(model.requests.at(-1).toolResults.at(-1), /"COLOUR":"blue"/);
  });

  it("all get an MCP server that has to be started twice", async () => {
    model.respond("Done.");
    const mcpServers = { weather: { transport: terseStdioServer, readOnlyTools: ["forecast"] } };
    const results = await Promise.all([1, 2, 3].map(() => runtime.run({ mcpServers })));
    assert.deepEqual(
      results.map(({ fault }) => fault),
      [undefined, undefined, undefined],
    );
    assert.deepEqual(
      model.requests.flatMap(({ tools }) => tools),
      Array(3).fill("weather__forecast"),
    );
  });

  it("keep their replies and transcripts apart", async () => {
    model.respond(({ prompts }) => ({ text: [...prompts.join("+")], delayMs: 1 }));
    const ids = [1, 2, 3, 4].map(() => crypto.randomUUID());
    const all = (resume) =>
      Promise.all(ids.map((sessionId) => runtime.run({ sessionId, prompt: sessionId, keep: true, resume })));
    await all(false);
    assert.deepEqual(
      (await all(true)).map(({ told }) => told("text").join("")),
      ids.map((id) => `${id}+${id}`),
    );
  });
});
