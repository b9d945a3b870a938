import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { filesUnder, startRuntime, withEnvironment } from "../../support/agent.js";
import { currentStdioServer, startHttpServer, stdioServer, terseStdioServer } from "../../support/mcp-server.js";

describe("runtime: MCP", () => {
  const token = "mcp-token-0123456789";
  const apiKey = "sk-model-0123456789";
  const headers = { Authorization: `Bearer ${token}` };
  const stdio = stdioServer({ env: { NOTES_TOKEN: token, COLOUR: "blue" } });
  let runtime, model, http;
  before(async () => {
    [runtime, http] = await Promise.all([startRuntime(), startHttpServer(token)]);
    ({ model } = runtime);
    await withEnvironment({ MY_MODEL_KEY: apiKey, ANTHROPIC_API_KEY: "sk-usual-0123456789" }, () =>
      runtime.agent.warm(),
    );
  });
  after(async () => {
    await runtime.close();
    http.close();
  });
  beforeEach(() => {
    model.reset();
    http.notes.length = 0;
  });

  const remote = (type = "streamableHttp") => ({
    type,
    url: http.origin + (type === "sse" ? "/sse" : "/mcp"),
    headers,
  });
  const run = (notes, changes, io) => runtime.run({ mcpServers: { notes }, readOnly: false, ...changes }, io);
  const call = (tool, input) => ({ calls: [{ name: `notes__${tool}`, input }] });

  for (const type of ["streamableHttp", "sse", "stdio"]) {
    it(`asks before a call over ${type}, unless the tool is listed as read-only`, async () => {
      const asked = [];
      async function approve(question) {
        asked.push(question);
        return question.input.includes("yes");
      }
      model.script(call("save_note", { text: "no" }), call("save_note", { text: "yes" }), call("list_notes"), "Done.");
      const server = { transport: type === "stdio" ? stdio : remote(type), readOnlyTools: ["list_notes"] };
      const { fault, told } = await run(server, {}, { approve });
      assert.equal(fault, undefined);
      assert.deepEqual(
        asked,
        ["no", "yes"].map((text) => ({ server: "notes", tool: "save_note", input: `{\n  "text": "${text}"\n}` })),
      );
      const [declined, ...rest] = model.requests[3].toolResults;
      assert.match(declined, /declined/);
      assert.deepEqual(rest, ["Saved yes", "Notes: yes"]);
      assert.deepEqual(told("activity"), ["Call save_note on notes", "Call list_notes on notes"]);
    });
  }

  for (const type of ["streamableHttp", "stdio"]) {
    it(`speaks the revision 2026-07-28 over ${type}, with a plain schema and structured content once`, async () => {
      const transport = type === "stdio" ? currentStdioServer : { ...remote(), url: `${http.origin}/current` };
      model.script(call("forecast", { city: "Oslo" }), call("forecast", { zip: 1 }), "Done.");
      assert.equal((await run({ transport, readOnlyTools: ["forecast"] })).fault, undefined);
      const { body, toolResults } = model.requests[2];
      const { anyOf, properties } = body.tools[0].function.parameters;
      assert.deepEqual([anyOf, Object.keys(properties)], [undefined, ["city", "zip"]]);
      assert.deepEqual(toolResults, ['Mild.\n{"degrees":21}', '{\n "degrees": 21\n}']);
    });
  }

  it("tries the revision 2026-07-28 whatever error a stdio server gives for the older ones", async () => {
    model.script("Done.");
    assert.equal((await run({ transport: terseStdioServer })).fault, undefined);
    assert.deepEqual(model.requests[0].tools, ["notes__forecast"]);
  });

  it("gives a stdio server its own variables and no key, and hides its secret", async () => {
    model.script(call("about"), "Done.");
    await run({ transport: stdio, readOnlyTools: ["about"], secrets: [token] }, { model: { apiKey }, keep: true });
    const { env } = JSON.parse(model.requests[1].toolResults[0]);
    assert.deepEqual([env.COLOUR, env.NOTES_TOKEN, env.PATH], ["blue", "[redacted]", process.env.PATH]);
    assert.deepEqual(
      Object.keys(env).filter((name) => /KEY|ELECTRON|CLINE/.test(name)),
      [],
    );
    assert.ok(!(await filesUnder(runtime.stateDir)).some(({ text }) => text.includes(token)));
  });

  it("keeps a server between steps, and starts it again once it has died", async () => {
    async function pid() {
      model.script(call("about"), "Done.");
      await run({ transport: stdio, readOnlyTools: ["about"] });
      return JSON.parse(model.requests.at(-1).toolResults[0]).pids[0];
    }
    const first = await pid();
    assert.equal(await pid(), first);
    process.kill(first, "SIGKILL");
    assert.notEqual(await pid(), first);
  });

  it("offers a read-only step only the tools that the user listed, whatever the server claims", async () => {
    model.script(call("save_note", { text: "x" }), "Done.");
    await run(
      { transport: remote(), readOnlyTools: ["list_notes"] },
      { readOnly: true },
      { approve: async () => true },
    );
    assert.deepEqual([model.requests[0].tools, http.notes], [["notes__list_notes"], []]);
  });

  it("narrows by the server's lists and by the tool policy", async () => {
    model.respond("Done.");
    const transport = remote();
    await run({
      transport,
      allowedTools: ["list_notes", "save_note"],
      blockedTools: ["save_note"],
      readOnlyTools: ["save_note"],
    });
    await run({ transport }, { policy: { enabled: ["notes__about", "notes__fail"], blocked: ["notes__fail"] } });
    assert.deepEqual(
      model.requests.map(({ tools }) => tools),
      [["notes__list_notes"], ["notes__about"]],
    );
  });

  it("names a misspelt tool before any request", async () => {
    const transport = remote();
    assert.match(
      (await run({ transport, blockedTools: ["save_notes"] })).fault.message,
      /no tool "save_notes".*blockedTools/,
    );
    const policy = { enabled: [], blocked: ["notes__sav"] };
    assert.match((await run({ transport }, { policy })).fault.message, /unknown tool, "notes__sav"/);
    assert.equal(model.requests.length, 0);
  });

  it("passes a tool's error to the model", async () => {
    model.script(call("fail"), "Done.");
    assert.equal((await run({ transport: remote(), readOnlyTools: ["fail"] })).text, "Done.");
    assert.match(model.requests[1].toolResults[0], /"error".*The notebook is locked/);
  });

  it("waits for the developer past the stall limit", async () => {
    model.script(call("save_note", { text: "late" }), "Done.");
    const { fault } = await run({ transport: remote() }, { stallMs: 1500 }, { approve: () => sleep(1700, true) });
    assert.deepEqual([fault, http.notes], [undefined, ["late"]]);
  });

  it("makes no call that is approved after Stop", async () => {
    const stop = new AbortController();
    const sessionId = crypto.randomUUID();
    async function approve() {
      stop.abort();
      return true;
    }
    model.script(call("save_note", { text: "x" }));
    const { finishReason } = await run({ transport: remote() }, { sessionId }, { approve, signal: stop.signal });
    await runtime.agent.forget([sessionId]);
    assert.deepEqual([finishReason, http.notes], ["aborted", []]);
  });

  it("names a dead server and the cause, before any request", async () => {
    const gone = await startHttpServer(token);
    gone.close();
    const node = (code) => ({ type: "stdio", command: process.execPath, args: ["-e", code], env: { TOKEN: token } });
    const wrong = { Authorization: "Bearer wrong-0123456789" };
    for (const [transport, cause, timeoutSeconds] of [
      [{ type: "stdio", command: "task-contract-no-such-program" }, /ENOENT/],
      [node("console.error('Bad token', process.env.TOKEN)"), /it printed: Bad token \[redacted\]/],
      [node("process.stdin.resume()"), /no answer in 0\.2 seconds/, 0.2],
      [{ type: "sse", url: `${gone.origin}/sse` }, /ECONNREFUSED/],
      [{ type: "streamableHttp", url: `${gone.origin}/mcp` }, /ECONNREFUSED/],
      [{ ...remote(), headers: wrong }, /requires authorization \(HTTP 401\)/],
      [{ ...remote("sse"), headers: wrong }, /401/],
    ]) {
      const { fault } = await run({ transport, timeoutSeconds, secrets: [token, "wrong-0123456789"] });
      assert.match(fault.message, /^The MCP server "notes" is not available/);
      assert.match(fault.message, cause);
    }
    assert.equal(model.requests.length, 0);
  });
});
