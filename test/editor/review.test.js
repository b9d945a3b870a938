import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { program } from "../support/editor/in-host.js";
import { until } from "../support/editor/until.js";
import { editing } from "../support/replies.js";
import { putFiles } from "../support/target.js";

describe("the developer and the editor", () => {
  const my = program();
  let count = 0;
  let path;
  beforeEach(() => {
    path = `review-${++count}.txt`;
    my.put({ [path]: "a\n" });
  });

  it("shows a notebook's proposal as a diff of its text", async () => {
    const notebook = JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1);
    my.put({ "n.ipynb": notebook });
    await my.propose("n.ipynb", editing('minor": 5', 'minor": 4'));
    const { original, modified } = await my.diff("n.ipynb (draft)");
    assert.deepEqual([original.getText(), modified.getText()], [notebook, notebook.replace("5", "4")]);
  });

  it("asks to save unsaved changes at Authorize, and keeps them", async () => {
    const document = await vscode.workspace.openTextDocument(my.uri(path));
    await my.typeInto(document, "mine ");
    assert.match((await my.propose(path, editing("a", "b"))).notice, /unsaved changes/);
    assert.deepEqual([my.model.requests.length, document.getText()], [0, "mine a\n"]);
  });

  it("asks to save unsaved changes at Apply, also in a buffer opened through a link", async () => {
    symlinkSync(my.uri(path).fsPath, my.uri("link.txt").fsPath);
    await my.propose(path, editing("a", "b"));
    const document = await vscode.workspace.openTextDocument(my.uri("link.txt"));
    await my.typeInto(document, "mine ");
    await my.run("apply");
    assert.match(my.api.current().notice, /unsaved changes/);
    assert.deepEqual([my.read(path), document.getText(), my.status()], ["a\n", "mine a\n", "proposed"]);
  });

  it("voids the proposal, with no click, when the developer saves another change", async () => {
    await my.set("files.watcherExclude", { "**/review-*": true });
    await my.propose(path, editing("a", "b"));
    my.put({ [path]: "mine\n" });
    await my.when(({ files }) => files[0].status === "changed");
    await my.run("apply");
    assert.equal(my.read(path), "mine\n");
    assert.equal((await my.diff("(on disk)")).original.getText(), "a\n");
  });

  for (const saved of [true, false]) {
    it(`writes the developer's ${saved ? "saved" : "unsaved"} version of a proposal`, async () => {
      my.put({ [path]: "a\r\nkeep\nrest\n" });
      await my.propose(path, editing("rest", "new"));
      const { modified } = await my.diff("(draft)");
      await my.typeInto(modified, "é ", new vscode.Position(2, 0));
      if (saved) assert.ok(await modified.save());
      assert.equal(my.read(path), "a\r\nkeep\nrest\n");
      await my.run("apply", modified.uri);
      assert.equal(my.read(path), "a\r\nkeep\né new\n");
      await my.run("copyRecordJson");
      assert.equal(JSON.parse(await vscode.env.clipboard.readText()).writes[0].by, "edited proposal");
      await until("the proposal's tab to close", () => labels().join() === `${path} (on disk)`);
    });
  }

  it("leaves unsaved edits to a voided proposal open, and applies them to no later one", async () => {
    await my.propose(path, editing("a", "b"));
    const { modified } = await my.diff("(draft)");
    await my.typeInto(modified, "precious ");
    await my.run("reject", { reason: "No" });
    my.model.script(editing("a", "c"));
    await my.run("authorizeNext");
    await my.idle();
    await my.run("apply", modified.uri);
    assert.equal(my.read(path), "a\n");
    await my.run("apply");
    await my.diff("(on disk)");
    assert.deepEqual([my.read(path), modified.isClosed, modified.getText()], ["c\n", false, "precious b\n"]);
  });

  it("decides nothing when the diff is closed, and writes once on a double Apply", async () => {
    await my.propose(path, editing("a", "aa"));
    await my.diff("(draft)");
    await vscode.commands.executeCommand("workbench.action.closeAllEditors");
    assert.equal(my.status(), "proposed");
    await Promise.all([my.run("apply"), my.run("apply")]);
    assert.equal(my.read(path), "aa\n");
  });

  it("changes only the chosen folder's file", async () => {
    putFiles(my.otherRoot, { [path]: "a\n" });
    await my.propose(path, editing("a", "b"));
    await my.run("apply");
    assert.deepEqual([my.read(path), readFileSync(join(my.otherRoot, path), "utf8")], ["b\n", "a\n"]);
  });

  it("passes what is new in the Problems view to the next attempt", async () => {
    const problems = vscode.languages.createDiagnosticCollection();
    const problem = (message) => new vscode.Diagnostic(new vscode.Range(0, 0, 0, 1), message);
    problems.set(my.uri(path), [problem("An old fault")]);
    await my.propose(path, editing("a", "b"));
    await my.run("apply");
    problems.set(my.uri(path), [problem("An old fault"), problem("A new fault")]);
    await my.run("approve");
    await my.run("undo");
    my.model.script(editing("a", "c"));
    await my.run("authorizeNext");
    await my.idle();
    problems.dispose();
    assert.match(my.model.requests[1].system, /A new fault/);
    assert.doesNotMatch(my.model.requests[1].system, /An old fault/);
  });

  it("marks the problems of the contract's text, and cancels the approval on a save", async () => {
    await my.approve([path]);
    await my.run("editContract");
    const { document } = vscode.window.activeTextEditor;
    await my.typeInto(document, "Modify: `src/`\n", new vscode.Position(3, 0));
    await my.run("authorizeNext");
    assert.match(my.api.current().notice, /Save or discard/);
    assert.ok(await document.save());
    const { state, unresolved } = my.api.current();
    assert.deepEqual([state, unresolved], ["PROPOSED", ["src/"]]);
    const marks = () => vscode.languages.getDiagnostics(document.uri);
    await until("a mark", () =>
      marks().some(({ range, message }) => range.start.line === 3 && /authorizes nothing/.test(message)),
    );
    await my.typeInto(document, "Stop: Soon\n");
    assert.ok(await document.save(), "a second save meets no conflict");
  });
});

const labels = () => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label));
