import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { recordingTool, startRuntime, withEnvironment } from "../../support/agent.js";

describe("runtime: requests as each provider documents them", () => {
  let runtime, model;
  before(async () => {
    runtime = await startRuntime();
    ({ model } = runtime);
  });
  after(() => runtime.close());
  beforeEach(() => model.reset());

  const ids = {
    anthropic: "claude-fable-5-2",
    "openai-native": "gpt-5",
    gemini: "gemini-3-pro-preview",
    openrouter: "anthropic/claude-sonnet-4.5",
    "openai-compatible": "local",
    ollama: "local",
  };
  const read = (path) => ({ name: "read_files", input: { path } });

  /** Resolves to the body of the last request. */
  async function sent(provider, replies, { id = ids[provider], ...changes } = {}) {
    model.script(...replies, "Done.");
    const { fault } = await runtime.run({ tools: [recordingTool("read_files")], model: { provider, id }, ...changes });
    assert.equal(fault, undefined);
    return model.requests.at(-1).body;
  }

  describe("caching", () => {
    const cache_control = { type: "ephemeral" };
    const prompt = { system: "Rules.\n\nFiles.", stablePrefix: 6 };
    const split = [
      { type: "text", text: "Rules.", cache_control },
      { type: "text", text: "\n\nFiles." },
    ];

    it("marks the stable prefix and the latest tool result for Anthropic, within its four marks", async () => {
      const body = await sent("anthropic", [{ calls: [read("a")] }, { calls: [read("b"), read("c")] }], prompt);
      assert.deepEqual(body.system, split);
      const marked = body.messages.flatMap(({ content }) => content).filter((block) => block.cache_control);
      assert.deepEqual(marked, [body.messages[0].content[0], body.messages.at(-1).content[1]]);
    });

    it("marks the whole system prompt where a split would leave a blank block", async () => {
      for (const stablePrefix of [undefined, 6, 99]) {
        const { system } = await sent("anthropic", [], { system: "Rules.\n", stablePrefix });
        assert.deepEqual(system, [{ type: "text", text: "Rules.\n", cache_control }]);
      }
    });

    it("marks it on OpenRouter for Anthropic's models, and not for one that needs no mark", async () => {
      const body = await sent("openrouter", [], prompt);
      assert.deepEqual([body.messages[0].content, body.cache_control], [split, cache_control]);
      const other = await sent("openrouter", [], { ...prompt, id: "openai/gpt-5" });
      assert.equal(other.messages[0].content, prompt.system);
    });

    const breakpoint = (type) => [
      { type, text: "Rules.", prompt_cache_breakpoint: { mode: "explicit" } },
      { type, text: "\n\nFiles." },
    ];

    it("gives OpenAI the key, and a breakpoint from GPT-5.6 on", async () => {
      const marked = ["gpt-5.6", "gpt-5.6-sol", "gpt-5.10", "gpt-6-luna"];
      for (const id of [...marked, "gpt-5.5", "gpt-5", "gpt-4.1", "o3"]) {
        const body = await sent("openai-native", [], { ...prompt, id, cacheKey: "k" });
        const content = marked.includes(id) ? breakpoint("input_text") : prompt.system;
        assert.deepEqual([id, body.prompt_cache_key, body.input[0].content], [id, "k", content]);
      }
      const { messages } = await sent("openrouter", [], { ...prompt, id: "openai/gpt-5.6-sol" });
      assert.deepEqual(messages[0].content, breakpoint("text"));
      const other = await sent("openai-compatible", [], { ...prompt, id: "gpt-5.6", cacheKey: "k" });
      assert.doesNotMatch(JSON.stringify(other), /prompt_cache/);
    });

    it("goes on without OpenAI's fields where a gateway refuses them", async () => {
      const refusal = { status: 400, message: "Unknown parameter: 'input[0].content[0].prompt_cache_breakpoint'." };
      const body = await sent("openai-native", [refusal], { ...prompt, id: "gpt-5.6", cacheKey: "k" });
      assert.doesNotMatch(JSON.stringify(body), /prompt_cache/);
    });

    it("marks it on Bedrock, unless the model takes no marks or the request is signed", async () => {
      const systems = [];
      const server = createServer(async (request, response) => {
        systems.push((await json(request)).system);
        response.writeHead(401).end("{}");
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      const baseUrl = `http://127.0.0.1:${server.address().port}`;
      const aws = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "secret", AWS_REGION: "us-east-1" };
      const own = await startRuntime();
      const id = "us.anthropic.claude-sonnet-4-6";
      await withEnvironment({ ...aws, AWS_EC2_METADATA_DISABLED: "true", AWS_PROFILE: "" }, async () => {
        for (const model of [{ id, apiKey: "key" }, { id: "meta.llama3-70b-instruct-v1:0", apiKey: "key" }, { id }])
          await own.run({ ...prompt, model: { provider: "bedrock", baseUrl, ...model } });
      }).finally(() => Promise.all([own.close(), server.close()]));
      const whole = [{ text: prompt.system }];
      const marked = [{ text: "Rules." }, { cachePoint: { type: "default" } }, { text: "\n\nFiles." }];
      assert.deepEqual(systems, [marked, whole, whole]);
    });

    for (const provider of Object.keys(ids).filter((name) => name !== "ollama")) {
      it(`sums the cached part of the input on ${provider}`, async () => {
        const usage = { input: 1000, cached: 900, output: 10 };
        model.script({ calls: [read("a")], usage }, { text: "Done.", usage });
        const result = await runtime.run({ tools: [recordingTool("read_files")], model: { provider } });
        assert.deepEqual([result.inputTokens, result.cachedTokens], [2000, 1800]);
      });
    }
  });

  describe("reasoning between calls", () => {
    const thought = (n) => ({ text: `Thought ${n} é`, signature: `signed-${n}` });
    const replies = [
      { thought: thought(1), text: "Reading.", calls: [read("a"), read("b")] },
      { thought: { ...thought(2), redacted: "opaque" }, calls: [read("c")] },
    ];
    const own = ({ messages }) => messages.filter(({ role }) => role === "assistant");

    it("goes back to Anthropic signed and in order", async () => {
      const shown = ({ type, input, ...block }) => (type === "tool_use" ? input.path : { type, ...block });
      const thinking = (n) => ({ type: "thinking", thinking: `Thought ${n} é`, signature: `signed-${n}` });
      assert.deepEqual(
        own(await sent("anthropic", replies)).map(({ content }) => content.map(shown)),
        [
          [thinking(1), { type: "text", text: "Reading." }, "a", "b"],
          [thinking(2), { type: "redacted_thinking", data: "opaque" }, "c"],
        ],
      );
    });

    it("goes back to OpenAI encrypted, before the items that it led to", async () => {
      const { input, include } = await sent("openai-native", replies);
      assert.deepEqual(include, ["reasoning.encrypted_content"]);
      assert.equal(
        input.map((item) => item.encrypted_content ?? item.id?.split("_")[0] ?? item.role ?? "result").join(" "),
        "developer user signed-1 msg fc fc result result signed-2 msg fc result",
      );
    });

    it("goes back to OpenRouter as whole details", async () => {
      assert.deepEqual(
        own(await sent("openrouter", replies)).map((message) => message.reasoning_details),
        [1, 2].map((n) => [{ type: "reasoning.text", index: 0, ...thought(n) }]),
      );
    });

    it("goes back to Gemini as the signature of a call", async () => {
      const calls = (await sent("gemini", replies)).contents
        .flatMap(({ parts }) => parts)
        .filter((p) => p.functionCall);
      assert.deepEqual([calls[0].thoughtSignature, calls[2].thoughtSignature], ["signed-1", "signed-2"]);
    });

    it("goes back to Gemini at a compatible address, on the call that it came with", async () => {
      const extra = (n) => ({ google: { thought_signature: `signed-${n}` } });
      const signed = [
        { calls: [{ ...read("a"), extra: extra(1) }, read("b")] },
        { calls: [{ ...read("c"), extra: extra(2) }] },
      ];
      assert.deepEqual(
        own(await sent("openai-compatible", signed)).map(({ tool_calls }) => tool_calls.map((c) => c.extra_content)),
        [[extra(1), undefined], [extra(2)]],
      );
    });

    it("goes back to local servers as text", async () => {
      const plain = [{ thought: { text: "Hmm." }, calls: [read("a")] }];
      assert.equal(own(await sent("ollama", plain))[0].thinking, "Hmm.");
      assert.equal(own(await sent("openai-compatible", plain))[0].reasoning_content, "Hmm.");
    });
  });

  it("lets OpenAI neither store nor truncate, and asks no reasoning of a model that has none", async () => {
    const { store, truncation, include } = await sent("openai-native", [], { id: "gpt-4.1" });
    assert.deepEqual([store, truncation, include], [false, undefined, undefined]);
  });

  it("lets Ollama cut nothing, and leaves thinking to the model", async () => {
    const { truncate, shift, think, options } = await sent("ollama", [], { contextTokens: 4096 });
    assert.deepEqual([truncate, shift, think, options.num_ctx], [false, false, undefined, 4096]);
  });

  for (const [provider, schemaIn] of [
    ["ollama", (body) => body.format],
    ["openai-compatible", (body) => body.response_format?.json_schema.schema],
  ]) {
    it(`binds a reply to a schema on ${provider}, unless the model runs in Ollama's cloud`, async () => {
      const replySchema = { type: "object" };
      const schemaFor = async (remoteHost) =>
        schemaIn(await sent(provider, [], { withoutTools: true, replySchema, model: { provider, remoteHost } }));
      assert.deepEqual([await schemaFor(undefined), await schemaFor("ollama.com")], [replySchema, undefined]);
    });
  }

  describe("pictures", () => {
    const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    const url = `data:image/png;base64,${data}`;
    for (const [provider, pictureIn, expected] of [
      ["anthropic", (body) => body.messages[0].content[0].source, { type: "base64", media_type: "image/png", data }],
      ["openai-native", (body) => body.input[1].content[0].image_url, url],
      ["gemini", (body) => body.contents[0].parts[0].inlineData, { mimeType: "image/png", data }],
      ["openrouter", (body) => body.messages[1].content[0].image_url, { url }],
      ["openai-compatible", (body) => body.messages[1].content[0].image_url, { url }],
      ["ollama", (body) => body.messages[1].images, [data]],
    ]) {
      it(`go with the first message on ${provider}`, async () => {
        const body = await sent(provider, [{ calls: [read("a")] }], { images: [{ mediaType: "image/png", data }] });
        assert.deepEqual([pictureIn(body), model.requests[1].prompts], [expected, ["Go."]]);
      });
    }

    it("are taken where the catalogue or the server says so", async () => {
      const takes = async (provider, pages = {}) => {
        model.describe(pages);
        return (await runtime.agent.traits({ provider, id: ids[provider] ?? "m", baseUrl: model.baseUrl })).images;
      };
      const data = [{ id: "m" }];
      assert.equal(await takes("anthropic"), true);
      assert.equal(await takes("ollama", { "/api/show": { capabilities: ["completion", "vision"] } }), true);
      assert.equal(await takes("ollama", { "/api/show": { capabilities: ["completion"] } }), false);
      assert.equal(await takes("lmstudio", { "/api/v0/models": { data: [{ id: "m", type: "vlm" }] } }), true);
      const models = [{ capabilities: ["completion", "multimodal"] }];
      assert.equal(await takes("openai-compatible", { "/v1/models": { data, models } }), true);
      assert.equal(await takes("openai-compatible", { "/v1/models": { data } }), undefined);
    });
  });
});
