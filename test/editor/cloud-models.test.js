import assert from "node:assert/strict";
import { program } from "../support/editor/in-host.js";

describe("a model in the settings that Ollama serves", () => {
  const my = program();

  for (const [id, remote_host, isBound] of [
    ["local:8b", undefined, true],
    ["gpt-oss:120b-cloud", undefined, false],
    ["my-copy", "https://ollama.com:443", false],
  ]) {
    it(`is ${isBound ? "" : "not "}sent a schema when it is ${id}`, async () => {
      const path = `ollama-${id.replace(":", "-")}.txt`;
      my.put({ [path]: `first\n${"A line of a long file.\n".repeat(200)}` });
      my.model.describe({ "/api/show": { capabilities: ["completion"], remote_host } });
      await my.set("taskContract.model.provider", "ollama");
      await my.set("taskContract.model.id", id);
      await my.propose(path, JSON.stringify({ edits: [{ search: "first", replace: "second" }] }));
      assert.deepEqual([my.status(), "format" in my.model.requests[0].body], ["proposed", isBound]);
    });
  }
});
