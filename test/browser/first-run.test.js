import assert from "node:assert/strict";
import { filesUnder } from "../support/agent.js";
import { contract, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { startModel } from "../support/scripted-model.js";

describe("a first run, with every mistake on the way", () => {
  const me = developer({ settings: () => ({}), open: () => undefined });
  const input = () => me.window.page.locator(".quick-input-box input");
  async function answer(prompt, text) {
    await me.window.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await input().fill(text);
    await input().press("Enter");
  }
  async function chooseModel(baseUrl, key) {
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

  it("asks for a folder", async () => {
    await me.sees("No folder is open");
    assert.ok(await (await me.button("Open a folder")).isVisible());
    assert.deepEqual(await me.window.axe(), []);
  });

  it("leads from no model, past a dead server, a wrong key and a useless reply, to a contract", async () => {
    me.root = editor.sample();
    me.window = await editor.open(me.root);
    await me.type("Request", request);
    await me.click("Choose a model");
    const gone = await startModel();
    await gone.close();
    const dead = gone.baseUrl;
    await chooseModel(dead, "");
    await me.click("Inspect and propose a contract");
    await me.sees(new URL(dead).host);
    await me.sees(request);

    await me.click("Change the model");
    await chooseModel(me.model.baseUrl, "wrong-key-1234");
    me.model.respond(({ headers }) =>
      headers.authorization === "Bearer right-key-5678" ? "Hello! How can I help?" : { status: 401 },
    );
    await me.click("Try again");
    await me.click("Enter a key");
    await answer("secret storage", "right-key-5678");
    await input().waitFor({ state: "hidden" });
    await me.click("Try again");

    await me.sees("Hello! How can I help?");
    me.model.script(contract);
    await me.click("Ask again");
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
});
