import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { installedModels, localAddresses } from "../../../src/vscode/models/installed.ts";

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

  it("lists the models that can chat, or none", async () => {
    const pages = {
      "/api/tags": { models: ["tools", "plain", "vectors", "old"].map((name) => ({ name })) },
      '/api/show{"model":"tools"}': { capabilities: ["completion", "tools"] },
      '/api/show{"model":"plain"}': { capabilities: ["completion"] },
      '/api/show{"model":"vectors"}': { capabilities: ["embedding"] },
      "/api/v0/models": {
        data: [
          { id: "a", type: "vlm", state: "loaded" },
          { id: "b", type: "embeddings" },
        ],
      },
      "/v1/models": { data: [{ id: "served" }, { id: "text-embedding-3" }] },
    };
    const server = createServer(async (request, response) =>
      response.end(JSON.stringify(pages[request.url + (await text(request))]) ?? "<html>"),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${server.address().port}`;
    const names = async (provider, path) =>
      (await installedModels(provider, origin + path)).map(({ id, isRecommended }) => (isRecommended ? `${id}*` : id));
    try {
      assert.deepEqual(await names("ollama", ""), ["tools*", "plain", "old"]);
      assert.deepEqual(await names("lmstudio", "/v1"), ["a*"]);
      assert.deepEqual(await names("openai-compatible", "/v1"), ["served"]);
      assert.deepEqual(await names("ollama", "/a-web-page"), []);
    } finally {
      server.close().closeAllConnections();
    }
  });
});
