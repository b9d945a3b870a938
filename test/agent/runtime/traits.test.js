import assert from "node:assert/strict";
import { startRuntime } from "../../support/agent.js";

describe("runtime: what a server says about its model", () => {
  let runtime, model;
  before(async () => {
    runtime = await startRuntime();
    ({ model } = runtime);
  });
  after(() => runtime.close());
  beforeEach(() => model.reset());

  const traits = (provider, id = "m") => runtime.agent.traits({ provider, id, baseUrl: model.baseUrl });

  describe("its size", () => {
    const shown = (parameter_size, model_info) => ({ "/api/show": { details: { parameter_size }, model_info } });
    const listed = (id, meta) => ({ "/v1/models": { data: [{ id, meta }] } });
    for (const [provider, pages, parameters] of [
      ["ollama", shown("3.1B", { "general.parameter_count": 3_075_098_624 }), 3_075_098_624],
      ["ollama", shown("3.1B"), 3.1e9],
      ["ollama", shown("135M"), 135e6],
      ["ollama", shown(""), undefined],
      ["ollama", { "/api/show": { details: { parameter_size: "1B" }, model_info: null } }, 1e9],
      ["openai-compatible", listed("model.gguf", { n_params: 1_500_000_000 }), 1.5e9],
      ["openai-compatible", listed("llama-3.2-3b-instruct"), 3e9],
      ["openai-compatible", listed("qwen3-30b-a3b"), 30e9],
      ["openai-compatible", listed("qwen2.5-14b-instruct-1M"), 14e9],
      ["openai-compatible", listed("glm-4-4bit"), undefined],
      ["lmstudio", { "/api/v0/models": { data: [{ id: "google/gemma-3-4b" }] } }, 4e9],
    ]) {
      it(`is ${parameters} on ${provider} for ${JSON.stringify(Object.values(pages)[0])}`, async () => {
        model.describe(pages);
        assert.equal((await traits(provider)).parameters, parameters);
      });
    }
  });

  describe("its window in LM Studio", () => {
    const list = (fields) =>
      model.describe({ "/api/v0/models": { data: [{ id: "m", max_context_length: 131_072, ...fields }] } });
    const loaded = { state: "loaded", loaded_context_length: 16_384 };
    async function window() {
      const { contextTokens, isGuess } = await traits("lmstudio");
      return [contextTokens, isGuess];
    }

    it("is the one that the model was loaded with", async () => {
      list(loaded);
      assert.deepEqual([await window(), model.requests], [[16_384, undefined], []]);
    });

    it("is learned by having the model loaded, with a request for one token", async () => {
      list({ state: "not-loaded" });
      model.script(() => {
        list(loaded);
        return "Hi";
      });
      assert.deepEqual(await window(), [16_384, undefined]);
      assert.deepEqual(
        model.requests.map(({ body }) => [body.model, body.max_tokens]),
        [["m", 1]],
      );
    });

    it("is guessed to be small while the model does not load", async () => {
      model.respond({ status: 500 });
      list({ state: "not-loaded" });
      assert.deepEqual(await window(), [4096, true]);
      list({ state: "not-loaded", max_context_length: 2048 });
      assert.deepEqual(await window(), [2048, true]);
    });
  });
});
