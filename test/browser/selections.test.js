import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { putFiles } from "../support/target.js";
import { bodyOf, privateKey, token } from "../unit/text/fake-keys.js";

describe("what is taken from the editor for a request", () => {
  const me = developer();
  const [key, pem] = [token(), privateKey()];
  const box = async () => (await me.window.sidebar()).getByLabel("Request", { exact: true });
  const select = (path, ...range) =>
    me.window.evaluate(
      async (vscode, file, range) => {
        await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(...range) });
      },
      `${me.root}/${path}`,
      range,
    );
  async function mention(query, chip) {
    await (await box()).pressSequentially(` @${query}`);
    await (await me.window.sidebar()).getByRole("option").filter({ hasText: chip }).first().click();
  }
  async function sent() {
    me.model.script("It is as you see.");
    await me.click("Inspect and propose a contract");
    await me.sees("Answered");
    return JSON.stringify(me.model.requests[0].body);
  }

  it("has no key in it, also from inside a private key, and nothing of a secret file", async () => {
    putFiles(me.root, { "deploy.txt": `token = ${key}\n${pem}`, ".env": "MODE=private-mode\n" });
    await select(".env", 0, 0, 1, 0);
    await me.run("newFromSelection");
    await me.window.page.getByText(".env may hold secrets").first().waitFor();
    for (const range of [
      [0, 15, 1, 0],
      [4, 10, 6, 0],
    ]) {
      await select("deploy.txt", ...range);
      await me.run("newFromSelection");
    }
    await until("both selections", async () => /lines 1 to 1.*lines 5 to 6/s.test(await (await box()).inputValue()));
    const request = await sent();
    assert.match(request, /hidden-key/);
    for (const secret of [key, ...bodyOf(pem).slice(0, -1), "MODE=private-mode"])
      assert.ok(!request.includes(secret.slice(-12)));
  });

  it("is what the chips showed", async () => {
    putFiles(me.root, {
      "docs/faq.md": "Removed words.\n",
      "notes.txt": "first\nchosen line\n",
      "manual.pdf": "%PDF-1.4\n1 0 obj\n",
      "secret.txt": "Hidden words.\n",
      "other.txt": "Other words.\n",
    });
    await select("notes.txt", 1, 0, 2, 0);
    await me.run("new");
    await me.type("Request", "Why?");
    await mention("sel", "Selection");
    await mention("faq", "docs/faq.md");
    await mention("faq", "docs/faq.md");
    await (await box()).pressSequentially("And notes?");
    await me.window.reload();
    await me.run("new");
    await me.click("Remove docs/faq.md");
    assert.match(await (await box()).inputValue(), /^Why\? +And notes\?$/);
    putFiles(me.root, { "notes.txt": "added\nfirst\nchosen line\n" });
    await me.window.evaluate(async (vscode, root) => {
      const files = ["secret.txt", "manual.pdf", "other.txt"].map((name) => vscode.Uri.file(`${root}/${name}`));
      await vscode.commands.executeCommand("taskContract.addToRequest", files[0], files);
    }, me.root);
    for (const text of ["secret.txt may hold secrets", "manual.pdf is neither text", "other.txt"]) await me.sees(text);
    if (process.env.TASK_CONTRACT_ALL_LOOKS) await me.window.screenshot("refused-chips");
    const request = await sent();
    assert.match(request, /points at notes.txt:2-2\\n```\\nchosen line\\n```/);
    assert.match(request, /Other words/);
    assert.doesNotMatch(request, /Removed words|Hidden words|PDF-1/);
  });
});
