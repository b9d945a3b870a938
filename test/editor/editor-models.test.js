import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import manifest from "../../package.json" with { type: "json" };
import { throughBridge } from "../../src/vscode/models/bridge.ts";
import { sourcesFrom } from "../../src/vscode/models/sources.ts";
import { program } from "../support/editor/in-host.js";
import { until } from "../support/editor/until.js";

const text = (value) => new vscode.LanguageModelTextPart(value);
const call = (name, input) => new vscode.LanguageModelToolCallPart(`${name}-1`, name, input);

describe("a model of the editor's", () => {
  const my = program();
  const subscriptions = [];
  let offer;
  let count = 0;
  let path;

  before(async () => {
    ({ offer } = await vscode.extensions.getExtension("task-contract-tests.chat-model").activate());
  });
  beforeEach(async () => {
    path = `lm-${++count}.txt`;
    my.put({ [path]: "a\n", "lm-notes.txt": "Use the letter b.\n" });
    await my.set("taskContract.model.provider", "vscode-lm");
    await my.set("taskContract.model.id", "scripted/chat");
  });
  after(() => vscode.Disposable.from(...subscriptions).dispose());

  it("reads and proposes through the gate, and nothing is written before Apply", async () => {
    const requests = [];
    offer(({ messages, tools, say }) => {
      requests.push({ messages, tools });
      say(text("On it."));
      if (requests.length === 1) say(call("read_files", { files: [{ path: "lm-notes.txt" }] }));
      else say(call("propose_write", { edits: [{ old_text: "a", new_text: "b" }] }));
    });
    await my.propose(path);
    assert.deepEqual([my.status(), my.read(path)], ["proposed", "a\n"]);
    assert.ok(requests[0].tools.find(({ name }) => name === "propose_write").inputSchema.properties.edits);
    const [said, result] = requests[1].messages.slice(-2).map(({ content }) => content);
    assert.deepEqual([said[0].value, said[1].name, result[0].callId], ["On it.", "read_files", "read_files-1"]);
    assert.match(result[0].content[0].value, /Use the letter b/);
    await my.run("apply");
    assert.equal(my.read(path), "b\n");
  });

  it("goes on without tools where it takes none", async () => {
    await my.set("taskContract.model.id", "scripted/plain");
    offer(({ say }) => say(text("```\nb\n```")));
    await my.propose(path);
    assert.equal((await my.diff("(draft)")).modified.getText(), "b\n");
  });

  // Once a reply has begun, the editor does not pass a cancellation on to the model's extension.
  it("is not heard after Stop", async () => {
    let say;
    const reply = Promise.withResolvers();
    offer((request) => {
      ({ say } = request);
      say(text("Thinking"));
      return reply.promise;
    });
    await my.approve([path]);
    await my.run("authorizeNext");
    await until("the request", () => say);
    await my.run("stop");
    await my.idle();
    say(call("propose_write", { content: "late\n" }));
    reply.resolve();

    offer((request) => request.say(call("propose_write", { content: "b\n" })));
    await my.run("authorizeNext");
    assert.equal((await my.diff("(draft)")).modified.getText(), "b\n");
  });

  for (const [code, words] of [
    ["NoPermissions", /may not use this model yet.*own words/],
    ["Blocked", /has blocked this model.*own words/],
    ["NotFound", /no longer offers this model/],
  ]) {
    it(`explains ${code}`, async () => {
      offer(() => Promise.reject(vscode.LanguageModelError[code]("Its own words.")));
      assert.match((await my.propose(path)).notice, words);
    });
  }

  it("proposes nothing from a reply that fails half way", async () => {
    offer(async ({ say }) => {
      say(text("Here it is."));
      say(call("propose_write", { content: "b\n" }));
      await vscode.lm.selectChatModels();
      throw new Error("The service went away.");
    });
    const { notice } = await my.propose(path);
    assert.notEqual(my.status(), "proposed");
    assert.match(notice, /went away|dropped/);
  });

  const rateLimited = () => Object.assign(new Error("Slow down."), { name: "ChatRateLimited" });
  for (const [what, error, hasBegun] of [
    ["a rate limit", rateLimited],
    ["a server's error in mid-reply", () => new Error("Server error. Stream terminated"), true],
    ["a call that is not JSON", () => new Error("Invalid JSON for tool call"), true],
  ]) {
    it(`is asked again, with tools, after ${what}`, async () => {
      const toolCounts = [];
      offer(async ({ say, tools }) => {
        if (toolCounts.push(tools?.length ?? 0) > 1) return say(call("propose_write", { content: "b\n" }));
        if (hasBegun) say(text("Here it is."));
        await vscode.lm.selectChatModels();
        throw error();
      });
      await my.propose(path);
      assert.deepEqual([my.status(), toolCounts.map(Boolean)], ["proposed", [true, true]]);
    });
  }

  it("gets its thinking back, whole and signed, before the call that it led to", async () => {
    const thinking = (...fields) => new vscode.LanguageModelThinkingPart(...fields);
    const requests = [];
    offer(({ messages, say }) => {
      if (requests.push(messages) > 1) return say(call("propose_write", { content: "b\n" }));
      for (const part of [thinking("Read "), thinking("first."), thinking("", "t-1", { signature: "signed" })])
        say(part);
      say(text("On it."));
      say(call("read_files", { files: [{ path: "lm-notes.txt" }] }));
    });
    await my.propose(path);
    const [first, ...rest] = requests[1].at(-2).content;
    assert.deepEqual(first, thinking("Read first.", "t-1", { signature: "signed" }));
    assert.deepEqual(
      rest.map(({ value, name }) => value ?? name),
      ["On it.", "read_files"],
    );
  });

  it("is not sent more than its window, counting the results of tools", async () => {
    let asked = 0;
    offer(() => asked++);
    const { baseUrl, apiKey } = await throughBridge({ subscriptions }, "scripted/plain");
    async function answerTo(characters) {
      const messages = [
        { role: "user", content: "The contract." },
        { role: "assistant", tool_calls: [{ id: "1", function: { name: "read_files", arguments: "{}" } }] },
        { role: "tool", tool_call_id: "1", content: "x".repeat(characters) },
      ];
      const init = {
        method: "POST",
        headers: { authorization: `Bearer ${apiKey}` },
        body: JSON.stringify({ messages }),
      };
      return (await fetch(`${baseUrl}/chat/completions`, init)).text();
    }
    assert.match(await answerTo(16_000), /context window is full.*4000 tokens/);
    assert.equal(asked, 0);
    assert.match(await answerTo(14_000), /\[DONE\]/);
    assert.equal(asked, 1);
  });

  it("is neither offered nor asked if its vendor never answers", async () => {
    offer(() => {});
    assert.equal((await vscode.lm.selectChatModels({ vendor: "copilotcli" })).length, 2);
    const [{ found }] = await sourcesFrom(Promise.resolve([]), {});
    assert.deepEqual(found.models.map(({ id }) => id).sort(), ["scripted/chat", "scripted/plain"]);
    await my.set("taskContract.model.id", "copilotcli/chat");
    assert.match((await my.propose(path)).notice, /answers only in the editor's own chat/);
  });

  it("says when it is gone", async () => {
    await my.set("taskContract.model.id", "scripted/gone");
    assert.match((await my.propose(path)).notice, /does not offer scripted\/gone/);
  });

  it("is served only with the bridge's key, with its window and pictures", async () => {
    let parts;
    offer(({ messages }) => {
      parts = messages[0].content;
    });
    const png = readFileSync(join(import.meta.dirname, "../..", manifest.icon));
    const content = [{ type: "image_url", image_url: { url: `data:image/png;base64,${png.toString("base64")}` } }];
    const post = { method: "POST", body: JSON.stringify({ messages: [{ role: "user", content }] }) };
    async function ask(id, path, init, key) {
      const { baseUrl, apiKey } = await throughBridge({ subscriptions }, id);
      return fetch(baseUrl + path, { ...init, headers: { authorization: `Bearer ${key ?? apiKey}` } });
    }
    assert.equal((await ask("scripted/chat", "/chat/completions", post, "0".repeat(64))).status, 401);
    assert.match(await (await ask("scripted/plain", "/chat/completions", post)).text(), /takes no pictures/);
    assert.equal(parts, undefined);
    await (await ask("scripted/chat", "/chat/completions", post)).text();
    assert.deepEqual([parts[0].mimeType, Buffer.from(parts[0].data)], ["image/png", png]);
    assert.equal((await (await ask("scripted/chat", "/models")).json()).data[0].context_length, 64_000);
  });
});
