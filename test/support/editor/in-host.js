import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { settingsFor } from "../demo.js";
import { contractOn } from "../replies.js";
import { startModel } from "../scripted-model.js";
import { putFiles } from "../target.js";
import { until } from "./until.js";

/** Gives the tests of a `describe` block in the extension host the public commands and API, and a scripted model. */
export function program() {
  const changed = [];
  const it = {
    run: (name, ...args) => vscode.commands.executeCommand(`taskContract.${name}`, ...args),
    uri: (path) => vscode.Uri.file(join(it.root, path)),
    bytes: (path) => readFileSync(join(it.root, path)),
    read: (path) => it.bytes(path).toString(),
    put: (files) => putFiles(it.root, files),
    when: (condition) => until(`${condition}`, () => condition(it.api.current()) && it.api.current()),
    idle: () => it.when(({ busy }) => !busy),
    status: () => it.api.current().files[0].status,

    /** A user setting, until the end of the test. */
    async set(name, value) {
      changed.push(name);
      await update(name, value);
    },

    async approve(paths, checks) {
      await it.run("importContract", { text: contractOn(paths, checks), folder: it.root });
      await it.run("approve");
    },

    /** From a new contract for one file to the end of its WRITE session. */
    async propose(path, reply) {
      await it.approve([path]);
      it.model.script(reply);
      await it.run("authorizeNext");
      return it.idle();
    },

    /** The documents of the active diff, once its title ends like this. */
    async diff(ending) {
      const { input } = await until(`a diff that ends in ${ending}`, () => {
        const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
        return tab?.label.endsWith(ending) && tab;
      });
      const [original, modified] = await Promise.all(
        [input.original, input.modified].map((uri) => vscode.workspace.openTextDocument(uri)),
      );
      return { original, modified };
    },

    async typeInto(document, text, at = new vscode.Position(0, 0)) {
      const edit = new vscode.WorkspaceEdit();
      edit.insert(document.uri, at, text);
      await vscode.workspace.applyEdit(edit);
    },
  };

  before(async () => {
    [it.root, it.otherRoot] = vscode.workspace.workspaceFolders.map(({ uri }) => uri.fsPath);
    it.api = await vscode.extensions.getExtension("task-contract.task-contract").activate();
    it.model = await startModel();
    for (const setting of Object.entries(settingsFor(it.model))) await update(...setting);
  });
  afterEach(async () => {
    it.model.reset();
    if (it.api.current()?.busy) await it.run("stop");
    while (vscode.window.tabGroups.activeTabGroup.activeTab) {
      await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
    // An edited document with no tab would get one 800 ms later, in the middle of another test.
    for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
      await vscode.window.showTextDocument(document);
      await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
    for (const name of changed.splice(0)) await update(name, undefined);
  });
  after(() => it.model.close());
  return it;
}

const update = (name, value) => vscode.workspace.getConfiguration().update(name, value, true);
