import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { recordingTool, startRuntime, withEnvironment } from "../../support/agent.js";
import { startModel } from "../../support/scripted-model.js";

describe("runtime: providers", () => {
  const apiKey = "sk-test-0123456789";
  const servers = [];
  let runtime, agent, model, run;
  before(async () => {
    runtime = await startRuntime();
    ({ agent, model, run } = runtime);
    const usual = {
      OPENAI_API_KEY: "sk-for-openai-only",
      ANTHROPIC_API_KEY: "sk-for-anthropic-only",
      NVIDIA_API_KEY: "",
    };
    await withEnvironment(usual, () => agent.warm());
  });
  after(async () => {
    for (const server of servers) server.close().closeAllConnections();
    await runtime.close();
  });
  beforeEach(() => model.reset());

  async function serve(handle) {
    const server = createServer(handle);
    servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${server.address().port}`;
  }
  const scripted = () => ({ provider: "openai-compatible", id: "scripted", baseUrl: model.baseUrl });

  it("lists Cline's catalogue with the usual providers first", async () => {
    const providers = await agent.providers();
    assert.deepEqual(
      providers
        .slice(0, 8)
        .map(({ id, needsKey }) => `${id}${needsKey ? " (key)" : ""}`)
        .join(", "),
      "anthropic (key), openai-native (key), gemini (key), openrouter (key), nvidia (key), ollama, lmstudio, openai-compatible",
    );
    assert.ok(providers.length > 100);
    assert.ok((await agent.models("anthropic")).some(({ id }) => id.startsWith("claude-")));
    assert.deepEqual(await agent.models("no-such-provider"), []);
  });

  for (const [provider, format, header] of [
    ["anthropic", "anthropic", "x-api-key"],
    ["openai-native", "responses", "authorization"],
    ["gemini", "gemini", "x-goog-api-key"],
    ["openrouter", "chat", "authorization"],
    ["nvidia", "chat", "authorization"],
    ["mistral", "chat", "authorization"],
    ["ollama", "ollama", "authorization"],
  ]) {
    it(`reads, then proposes, on ${provider}`, async () => {
      const [{ id } = { id: "local" }] = provider === "ollama" ? [] : await agent.models(provider);
      const tools = [recordingTool("read_files"), recordingTool("propose_write")];
      const usage = { input: 1000, output: 10 };
      model.script(
        { text: "Reading.", calls: [{ name: "read_files", input: { path: "a" } }], usage },
        { calls: [{ name: "propose_write", input: { content: "é\n" } }], usage },
      );
      const result = await run({ tools, model: { provider, id, apiKey } });
      assert.deepEqual([result.fault, result.inputTokens, result.outputTokens], [undefined, 2000, 20]);
      assert.deepEqual([tools[1].inputs, result.told("text")], [[{ content: "é\n" }], ["Reading."]]);
      const request = model.requests[1];
      assert.deepEqual(
        [request.format, request.system, request.prompts, request.tools, request.toolResults],
        [format, "You are under test.", ["Go."], ["read_files", "propose_write"], ["read_files ran"]],
      );
      assert.ok(request.headers[header].endsWith(apiKey));
      if (["anthropic", "openai-native", "gemini"].includes(provider)) assert.ok(result.cost > 0);
    });

    it(`explains failures on ${provider}`, async () => {
      const propose = recordingTool("propose_write");
      const turn = { tools: [propose], model: { provider, apiKey } };
      model.respond({ calls: [{ name: "propose_write", input: { content: "x" } }], cutOff: true });
      // Ollama parses a call's arguments itself, and sends only whole ones.
      if (provider !== "ollama") assert.deepEqual([(await run(turn)).fault?.kind, propose.inputs], ["cut-off", []]);
      model.respond({ status: 401 });
      assert.equal((await run(turn)).fault.kind, "auth");
    });
  }

  it("carries a session with tool calls from one provider to the next", async () => {
    const turn = { sessionId: crypto.randomUUID(), keep: true, tools: [recordingTool("read_files")] };
    const order = ["gemini", "anthropic", "openai-native", "ollama", "gemini"];
    for (const [index, provider] of order.entries()) {
      model.script({ calls: [{ name: "read_files", input: { path: `f${index}` } }] }, "Done.");
      const { text } = await run({ ...turn, resume: index > 0, prompt: provider, model: { provider, apiKey } });
      const { prompts, toolResults } = model.requests.at(-1);
      assert.deepEqual([text, prompts, toolResults.length], ["Done.", order.slice(0, index + 1), index + 1]);
    }
  });

  for (const provider of ["openai-compatible", "ollama", "lmstudio", "anthropic", "openai-native"]) {
    it(`needs no key for ${provider} at another address, and sends it none from the environment`, async () => {
      model.script("Fine.");
      assert.equal((await run({ model: { provider } })).text, "Fine.");
      const { authorization, "x-api-key": key } = model.requests[0].headers;
      assert.deepEqual([authorization, key], [undefined, undefined]);
    });
  }

  it("names the client and the session to Cline's own provider alone", async () => {
    model.respond("Fine.");
    const sessionId = crypto.randomUUID();
    for (const provider of ["cline", "openrouter"]) await run({ sessionId, model: { provider, apiKey } });
    assert.deepEqual(
      model.requests.map(({ headers }) => [headers["x-client-type"], headers["x-task-id"]]),
      [
        ["task-contract", sessionId],
        [undefined, undefined],
      ],
    );
  });

  it("refuses what it cannot use, with the reason", async () => {
    const providers = await agent.providers();
    for (const provider of ["claude-code", "openai-codex-cli", "opencode"]) {
      assert.match(providers.find(({ id }) => id === provider).refused, /runs its own tools/);
      assert.match((await run({ model: { provider } })).fault.message, /runs its own tools/);
    }
    assert.match((await run({ model: { provider: "openai" } })).fault.message, /OpenAI is "openai-native"/);
    assert.match((await run({ model: { apiKey: "sk-one\nsk-two" } })).fault.message, /line break/);
    assert.equal(model.requests.length, 0);
  });

  it("asks for a missing key or address before any request", async () => {
    // Should a request be made after all, it ends at this proxy.
    const seen = [];
    const url = await serve((request, response) => response.end(String(seen.push(request.url))));
    const proxy = { url, noProxy: [] };
    const keyless = await run({ proxy, model: { provider: "nvidia", baseUrl: undefined } });
    assert.match(keyless.fault.message, /no API key for .*NVIDIA_API_KEY/);
    assert.match((await run({ proxy, model: { baseUrl: undefined } })).fault.message, /needs your server's address/);
    assert.deepEqual([keyless.fault.kind, seen], ["auth", []]);
  });

  it("tests a connection with one request", async () => {
    model.script("OK", { status: 401 }, { status: 500 });
    assert.equal(await agent.test(scripted()), undefined);
    assert.equal((await agent.test(scripted())).kind, "auth");
    assert.match((await agent.test(scripted())).message, /HTTP 500/);
    assert.equal(model.requests.length, 3);
  });

  it("says so when the base URL is a web page", async () => {
    const baseUrl = await serve((_, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end("<html>"),
    );
    assert.match((await agent.test({ ...scripted(), baseUrl })).message, /web page/);
  });

  it("does not follow a redirect that would take the key elsewhere", async () => {
    const other = await startModel();
    const baseUrl = await serve(({ url }, response) => response.writeHead(307, { location: other.origin + url }).end());
    const { fault } = await run({ model: { provider: "anthropic", baseUrl, apiKey } }).finally(other.close);
    assert.equal(other.requests.length, 0);
    assert.match(fault.message, /redirects to/);
  });

  it("goes through the proxy, with its login, except for excluded hosts", async () => {
    const seen = [];
    const origin = await serve((request, response) => {
      const { url, method, headers } = request;
      seen.push([url, headers["proxy-authorization"]]);
      const onward = forward(model.origin + new URL(url).pathname, { method, headers }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      });
      request.pipe(onward);
    });
    const url = origin.replace("//", "//me:p%40ss@");
    model.respond("Fine.");
    assert.equal((await run({ proxy: { url, noProxy: [] } })).text, "Fine.");
    assert.equal((await run({ proxy: { url, noProxy: ["127.0.0.1"] } })).text, "Fine.");
    assert.deepEqual(seen, [[`${model.baseUrl}/chat/completions`, `Basic ${btoa("me:p@ss")}`]]);
  });
});
