import assert from "node:assert/strict";
import { recordingTool, startRuntime } from "../../support/agent.js";

describe("runtime: providers' errors", () => {
  let runtime, model, run;
  before(async () => {
    runtime = await startRuntime();
    ({ model, run } = runtime);
  });
  after(() => runtime.close());
  beforeEach(() => model.reset());

  const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
  const error = (status, fields) => ({ status, body: { error: fields } });
  const raw = JSON.stringify({ error: { message: "max_tokens is too large" } });
  const midStream = (value) => ({ text: "Half", breakOff: value });

  for (const [provider, reply, kind, message] of [
    ["openai-native", error(403, { message: "Country not supported" }), "other", /denied access.*Country.*region/],
    ["nvidia", { status: 403, body: { detail: "Authorization failed" } }, "auth", /API key.*Authorization failed/],
    ["gemini", error(400, { message: "API key not valid." }), "auth", /did not accept the API key/],
    ["openai-native", error(429, { message: "See billing", code: "insufficient_quota" }), "rate-limit", /no credit/],
    [
      "openrouter",
      error(400, { message: "Provider returned error", metadata: { raw } }),
      "other",
      /error: max_tokens is/,
    ],
    ["anthropic", { status: 429, retryAfter: 3600 }, "rate-limit", /Try again in 60 minutes/],
    ["anthropic", error(400, { message: "prompt is too long: 9 tokens > 8" }), "context", /9 tokens > 8/],
    ["lmstudio", error(200, "Unexpected endpoint or method. (POST /chat/completions)"), "settings", /base URL in \/v1/],
    ["ollama", error(404, "model 'scripted' not found"), "settings", /not found.*ollama pull scripted/],
    ["ollama", midStream('{"error":"unexpected EOF"}\n'), "server", /during its reply: "unexpected EOF"/],
    ["openrouter", midStream(data({ error: { code: 403, message: "Flagged" } })), "other", /HTTP 403.*Flagged/],
    [
      "openai-native",
      midStream(data({ type: "response.failed", response: { error: { message: "No" } } })),
      "server",
      /"No"/,
    ],
  ]) {
    it(`says ${message} on ${provider}, and does not ask again`, async () => {
      model.respond(reply);
      const { fault } = await run({ model: { provider } });
      assert.match(fault.message, message);
      assert.deepEqual([fault.kind, model.requests.length], [kind, 1]);
    });
  }

  it("takes a request that is larger than a minute's allowance for an overflow, and says how much would fit", async () => {
    const message =
      "Request too large for gpt-5 in organization o on tokens per min (TPM): Limit 3000, Requested 9000.";
    const fields = { message, code: "rate_limit_exceeded" };
    for (const reply of [
      error(429, fields),
      midStream(data({ type: "response.failed", response: { error: fields } })),
    ]) {
      model.reset();
      model.respond(reply);
      const { fault } = await run({ prompt: "word ".repeat(9000), model: { provider: "openai-native" } });
      assert.match(fault.message, /rate limit.*Limit 3000/);
      assert.deepEqual([fault.kind, fault.characters, model.requests.length], ["context", 12_000, 1]);
    }
  });

  const retryInfo = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "37s" };
  for (const [provider, reply, wait] of [
    ["anthropic", { status: 429, retryAfter: 70 }, /in 70 s\.$/],
    ["gemini", { ...error(429, { message: "Quota", details: [retryInfo] }), retryAfter: null }, /in 37 s\.$/],
    ["openrouter", () => ({ status: 503, retryAfter: new Date(Date.now() + 290_000).toUTCString() }), /in 2\d\d s\.$/],
  ]) {
    it(`shows the wait that ${provider} asks for, and a stop ends it`, async () => {
      const stop = new AbortController();
      const sessionId = crypto.randomUUID();
      model.respond(reply);
      const onProgress = ({ type }) => type === "retry" && stop.abort();
      const { told, finishReason } = await run({ sessionId, model: { provider } }, { signal: stop.signal, onProgress });
      await runtime.agent.forget([sessionId]);
      assert.match(told("retry")[0], wait);
      assert.deepEqual([finishReason, model.requests.length], ["aborted", 1]);
    });
  }

  it("does not take a wait for a stall", async () => {
    model.script({ status: 429, retryAfter: 2 }, "Fine.");
    assert.equal((await run({ stallMs: 1500 })).text, "Fine.");
  });

  const overloaded = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  const malformed = { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] };
  for (const [provider, breakOff, why] of [
    ["anthropic", `event: error\n${data(overloaded)}`, /HTTP 529.*Overloaded/],
    ["gemini", data(malformed), /tool call was malformed/],
    ["openai-compatible", data({ error: { message: "Invalid JSON for tool call" } }), /tool call was malformed/],
    ["openai-compatible", "data: {not JSON\n\n", /unreadable/],
  ]) {
    it(`says ${why} and asks again on ${provider}, keeping nothing of the broken reply`, async () => {
      const read = recordingTool("read_files");
      const calls = [{ name: "read_files" }];
      model.script({ calls }, { text: "Half", calls, breakOff }, "Whole.");
      const { text, told } = await run({ tools: [read], model: { provider } });
      assert.match(told("retry")[0], why);
      assert.deepEqual([text, read.inputs.length], ["Whole.", 1]);
      assert.deepEqual(model.requests[2].body, model.requests[1].body);
    });
  }

  it("gives up tools when Gemini's calls stay malformed", async () => {
    model.respond({ breakOff: data(malformed) });
    const { fault } = await run({ tools: [recordingTool("read_files")], model: { provider: "gemini" } });
    assert.deepEqual([fault.kind, model.requests.length], ["tools", 4]);
  });

  it("gives each request its own retries, and keeps the cap on iterations across them", async () => {
    const call = () => ({ calls: [{ name: "read_files", input: { path: `f${model.requests.length}` } }] });
    model.respond(() => (model.requests.length % 3 ? { status: 500 } : call()));
    const { fault } = await run({ tools: [recordingTool("read_files")], maxIterations: 3 });
    assert.deepEqual([fault.kind, model.requests.length], ["loop", 9]);
  });
});
