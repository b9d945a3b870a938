import assert from "node:assert/strict";
import { filesUnder } from "../support/agent.js";
import { contract, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { startModel } from "../support/scripted-model.js";

describe("a first run, with every mistake on the way", () => {
  const me = developer({ settings: () => ({}) });
  const input = () => me.window.page.locator(".quick-input-box input");
  async function answer(prompt, text) {
    await me.window.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await input().fill(text);
    await input().press("Enter");
  }
  const row = (state = "") => me.window.page.locator(`.quick-input-list .monaco-list-row${state}:visible`);
  async function chooseModel(baseUrl, key) {
    await row().first().waitFor();
    await input().fill("openai-compatible");
    await me.window.page
      .locator(".quick-input-list .monaco-list-row", { hasText: "openai-compatible" })
      .first()
      .click();
    await answer("base URL", baseUrl);
    await answer("model's id", "scripted");
    await answer("secret storage", key);
    const chosen = () =>
      me.window.evaluate((vscode) => ({ ...vscode.workspace.getConfiguration("taskContract").model }));
    await until("the model to be chosen", async () => (await chosen()).baseUrl === baseUrl && (await chosen()).id);
  }

  it("leads from no model, past a dead server, a wrong key and a useless reply, to a contract", async () => {
    await me.run("new");
    await me.type("Request", request);
    await me.click("Choose a model");
    const gone = await startModel();
    await gone.close();
    const dead = gone.baseUrl;
    await chooseModel(dead, "");
    await me.click("Inspect and propose a contract");
    await me.sees(new URL(dead).host);
    await me.sees(request);

    me.model.respond(({ headers }) =>
      headers.authorization === "Bearer right-key-5678" ? "Hello! How can I help?" : { status: 401 },
    );
    await me.click("Change the model");
    await chooseModel(me.model.baseUrl, "wrong-key-1234");
    await answer("HTTP 401", "wrong-key-again");
    await until("the second key to be tried", () => me.model.requests.length === 2);
    await me.window.page.locator(".quick-input-message:visible", { hasText: "HTTP 401" }).waitFor();
    await input().press("Escape");
    await me.click("Try again");
    await me.click("Enter a key");
    await answer("secret storage", "right-key-5678");
    await input().waitFor({ state: "hidden" });
    await me.click("Try again");

    await me.sees("Hello! How can I help?");
    me.model.script(contract);
    await me.click("Turn this into a contract");
    await me.sees("Review the contract");
    assert.match(me.model.requests.at(-1).prompt, new RegExp(request));
    const leaks = (await filesUnder(editor.dataDirectory)).filter(({ text }) => text.includes("right-key-5678"));
    assert.deepEqual(
      leaks.map(({ path }) => path),
      [],
    );
  });

  // The other files share this profile, and a key that stayed would stop their steps.
  it("forgets the key when an empty one is entered", async () => {
    await Promise.all([me.run("setKey"), answer("secret storage", "")]);
    await me.run("testConnection");
    assert.doesNotMatch(JSON.stringify(me.model.requests.at(-1).headers), /right-key-5678/);
  });

  it("offers the editor's models and a running Ollama first, tests the choice, and reopens on it", async () => {
    const { localServer } = editor;
    localServer.describe({ "/api/tags": { models: [{ name: "first:3b" }, { name: "second:8b" }] } });
    localServer.script("OK");
    await me.window.evaluate(async (vscode) => {
      const extension = await vscode.extensions.getExtension("task-contract-tests.chat-model").activate();
      extension.offer(() => {});
    });
    const choosing = me.run("chooseModel");
    await row().first().waitFor();
    const [first, second] = await row().allInnerTexts();
    assert.match(first, /The editor's models.*scripted\/chat/s);
    assert.match(second, /Ollama.*first:3b, second:8b/s);
    await me.window.pick("Ollama");
    await me.window.pick("second:8b");
    await choosing;
    assert.equal(localServer.requests[0].body.model, "second:8b");

    const again = me.run("chooseModel");
    await row(".focused")
      .filter({ hasText: /running at .*current/ })
      .waitFor();
    await me.window.screenshot("picker");
    await input().press("Enter");
    await row(".focused")
      .filter({ hasText: /^second:8b/ })
      .waitFor();
    await me.window.screenshot("picker-models");
    await input().press("Escape");
    await again;
    localServer.reset();
    await me.window.execute("notifications.clearAll");
  });

  describe("with models that Ollama runs in its cloud", () => {
    const remote_host = "https://ollama.com:443";
    const cloud = { name: "gpt-oss:120b-cloud", remote_host };
    const shown = { capabilities: ["completion", "tools"], details: { parameter_size: "20.9B" } };
    const rowWith = (hasText) => row().filter({ hasText });
    afterEach(async () => {
      editor.localServer.reset();
      await me.window.execute("notifications.clearAll");
    });

    it("says where the code goes in the picker, for a typed id too, and in the sidebar", async () => {
      const models = [cloud, { name: "gpt-oss:20b" }];
      editor.localServer.describe({ "/api/tags": { models }, "/api/show": shown });
      editor.localServer.script("OK");
      await me.run("new");
      const choosing = me.run("chooseModel");
      const source = await rowWith(/running at/).innerText();
      assert.match(source, /In the cloud: gpt-oss:120b-cloud · Local: gpt-oss:20b/);
      await me.window.screenshot("picker-cloud");
      await me.window.pick("Ollama");
      await rowWith(/Another model/).waitFor();
      const [first, second] = await row().allInnerTexts();
      assert.match(first, /^gpt-oss:20b.*Recommended/s);
      assert.match(second, /^gpt-oss:120b-cloud.*sends your code to ollama\.com.*In the cloud/s);
      await me.window.screenshot("picker-cloud-models");
      await rowWith(/Another model/).click();
      await me.window.page.locator(".quick-input-message", { hasText: "model's id" }).waitFor();
      await input().fill("glm-4.6:cloud");
      await me.window.page.locator(".quick-input-message", { hasText: "sends your code to ollama.com" }).waitFor();
      await me.window.screenshot("picker-cloud-typed");
      await input().press("Enter");
      await choosing;
      await me.sees("ollama · glm-4.6:cloud (runs at ollama.com)");
      await me.window.screenshot("sidebar-cloud");
    });

    it("does not call a server that has only those local", async () => {
      editor.localServer.describe({ "/api/tags": { models: [cloud] } });
      const choosing = me.run("chooseModel");
      const source = await rowWith(/gpt-oss/).innerText();
      assert.match(source, /cloud models only: sends your code to ollama\.com/);
      assert.doesNotMatch(source, /running at/);
      await input().press("Escape");
      await choosing;
    });

    it("marks one in the settings whose name does not show it", async () => {
      editor.localServer.describe({ "/api/show": { ...shown, remote_host } });
      await me.run("new");
      await editor.addSettings({
        "taskContract.model.provider": "ollama",
        "taskContract.model.id": "my-copy",
        "taskContract.model.baseUrl": editor.localServer.origin,
      });
      await me.sees("ollama · my-copy (runs at ollama.com)");
    });
  });
});
