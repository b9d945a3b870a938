import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import {
  askRemoteHost,
  evidentRemoteHost,
  installedModels,
  localAddresses,
} from "../../../src/vscode/models/installed.ts";

describe("a developer's own server", () => {
  for (const [variable, address] of [
    [undefined, "http://localhost:11434"],
    ["0.0.0.0", "http://localhost:11434"],
    ["[::]:80", "http://localhost"],
    [":9", "http://localhost:9"],
    [' "box" ', "http://box:11434"],
    ["https://box/ollama/", "https://box/ollama"],
    ["box:99999", undefined],
  ]) {
    it(`is at ${address} when OLLAMA_HOST is ${variable}`, () => {
      assert.equal(localAddresses({ OLLAMA_HOST: variable }).ollama, address);
    });
  }

  it("is under /v1 for LM Studio", () => {
    const addresses = [undefined, ":9", "http://box:9/v1"].map(
      (host) => localAddresses({ LMSTUDIO_HOST: host }).lmstudio,
    );
    assert.deepEqual(addresses, ["http://localhost:1234/v1", "http://localhost:9/v1", "http://box:9/v1"]);
  });

  describe("that is running", () => {
    let pages, origin;
    const server = createServer(async (request, response) =>
      response.end(JSON.stringify(pages[request.url + (await text(request))]) ?? "<html>"),
    );
    before(async () => {
      await once(server.listen(0, "127.0.0.1"), "listening");
      origin = `http://127.0.0.1:${server.address().port}`;
    });
    after(() => server.close().closeAllConnections());

    const shown = ({ id, isRecommended, remoteHost }) =>
      `${id}${isRecommended ? "*" : ""}${remoteHost ? ` at ${remoteHost}` : ""}`;
    const names = async (provider, path = "") => (await installedModels(provider, origin + path)).map(shown);
    const capabilities = ["completion", "tools"];
    function ollamaHas(models) {
      pages = { "/api/tags": { models: models.map(([name, , listed]) => ({ name, ...listed })) } };
      for (const [model, page] of models) pages[`/api/show${JSON.stringify({ model })}`] = page;
    }

    it("lists the models that can chat, or none", async () => {
      ollamaHas([
        ["tools", { capabilities }],
        ["plain", { capabilities: ["completion"] }],
        ["vectors", { capabilities: ["embedding"] }],
        ["old"],
      ]);
      pages["/api/v0/models"] = {
        data: [
          { id: "a", type: "vlm", state: "loaded" },
          { id: "b", type: "embeddings" },
        ],
      };
      pages["/v1/models"] = { data: [{ id: "served" }, { id: "text-embedding-3" }] };
      assert.deepEqual(await names("ollama"), ["tools*", "plain", "old"]);
      assert.deepEqual(await names("lmstudio", "/v1"), ["a*"]);
      assert.deepEqual(await names("openai-compatible", "/v1"), ["served"]);
      assert.deepEqual(await names("ollama", "/a-web-page"), []);
    });

    it("recommends no model under 5B parameters for its tools", async () => {
      const sizes = ["494.03M", "3.1B", "4.9B", "5B", "30.5B", "1T"];
      ollamaHas(sizes.map((parameter_size) => [parameter_size, { capabilities, details: { parameter_size } }]));
      assert.deepEqual(await names("ollama"), ["494.03M", "3.1B", "4.9B", "5B*", "30.5B*", "1T*"]);
    });

    it("says which models it passes on to a cloud, and recommends none of those", async () => {
      const remote = { remote_host: "https://ollama.com:443" };
      ollamaHas([
        ["listed:latest", { capabilities }, remote],
        ["shown:latest", { capabilities, ...remote }],
        ["named:120b-cloud", { capabilities }],
        ["other:latest", undefined, { remote_host: "https://gpu.example" }],
        ["word-cloud:latest", { capabilities }],
      ]);
      pages["/v1/models"] = { data: [{ id: "a:cloud" }, { id: "b" }] };
      assert.deepEqual(await names("ollama"), [
        "listed:latest at ollama.com",
        "shown:latest at ollama.com",
        "named:120b-cloud at ollama.com",
        "other:latest at gpu.example",
        "word-cloud:latest*",
      ]);
      assert.deepEqual(await names("openai-compatible", "/v1"), ["a:cloud at ollama.com", "b"]);
    });

    it("is asked where a model runs, under any name that it takes for that model", async () => {
      pages = { '/api/show{"model":"Mine"}': { remote_host: "https://ollama.com:443" }, '/api/show{"model":"b"}': {} };
      const ask = (id) => askRemoteHost({ provider: "ollama", id, baseUrl: `${origin}/v1` });
      assert.deepEqual([await ask("Mine"), await ask("b")], ["ollama.com", undefined]);
      await assert.rejects(ask("no answer"));
    });
  });

  for (const [provider, id, host, baseUrl] of [
    ["ollama", "glm-4.6:cloud", "ollama.com"],
    ["ollama", "gpt-oss:120b-CLOUD", "ollama.com"],
    ["ollama", "gpt-oss:120b:cloud", "ollama.com"],
    ["ollama", "gpt-oss:120b", "ollama.com", "https://ollama.com"],
    ["openai-compatible", "glm-4.6:cloud", "ollama.com", "http://localhost:11434/v1"],
    ["ollama", "word-cloud", undefined],
    ["ollama", "box:5000/word-cloud", undefined],
    ["openrouter", "a:cloud", undefined],
  ]) {
    it(`need not be asked to know that ${id} on ${baseUrl ?? provider} runs at ${host}`, () => {
      assert.equal(evidentRemoteHost({ provider, id, baseUrl }), host);
    });
  }
});
