import { readFileSync } from "node:fs";
import { join } from "node:path";
import { respond, settingsFor } from "../demo.js";
import { startModel } from "../scripted-model.js";
import { git } from "../target.js";
import { editor } from "./shared.js";
import { until } from "./until.js";

/**
 * Gives the tests of a `describe` block one window on a fresh sample, a scripted model, and the actions of a person.
 * `actions` counts every click and every text typed.
 */
export function developer({ settings = (model) => settingsFor(model), open = () => editor.sample() } = {}) {
  const me = {
    actions: 0,
    read: (path) => readFileSync(join(me.root, path), "utf8"),
    button: async (name) => (await me.window.sidebar()).getByRole("button", { name, exact: true }),

    async click(name) {
      me.actions++;
      await (await me.button(name)).click();
    },

    async type(label, text) {
      me.actions++;
      await (await me.window.sidebar()).getByLabel(label, { exact: typeof label === "string" }).fill(text);
    },

    /** Waits until the sidebar shows this text. */
    async sees(text) {
      await (await me.window.sidebar()).getByText(text).filter({ visible: true }).first().waitFor();
    },

    /** Waits for the diff with this title to be the active editor. */
    seesDiff: (title) =>
      until(`the diff ${title}`, async () => {
        const diff = await me.window.diff();
        return diff.title === title && diff;
      }),

    tabs: () =>
      me.window.evaluate((vscode) => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label))),

    /** Waits until the extension's API says so of the task. */
    when: (condition) =>
      until(`${condition}`, async () => {
        const task = await me.window.current();
        return task && condition(task) && task;
      }),

    /** A new task whose contract is approved, with no model call. */
    async approve(text) {
      await me.run("importContract", { text });
      await me.run("approve");
    },

    /** Puts the project back as it was committed. An edit before the editor has noticed would be a save conflict. */
    async reset() {
      git(me.root, "checkout", "--", ".");
      git(me.root, "clean", "-fdq");
      await until("the editor to load its files again", () => me.window.evaluate(matchesDisk));
    },

    run: (name, ...args) => me.window.execute(`taskContract.${name}`, ...args),
  };

  before(async () => {
    me.model = await startModel();
    await editor.closeWindows();
    await editor.setSettings(settings(me.model));
    me.root = open();
    me.window = await editor.open(me.root);
  });
  beforeEach(() => {
    me.actions = 0;
    me.model.reset();
    me.model.respond(respond);
  });
  after(() => me.model.close());
  return me;
}

function matchesDisk(vscode) {
  const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
  return vscode.workspace.textDocuments
    .filter(({ uri, isDirty }) => uri.scheme === "file" && !isDirty && existsSync(uri.fsPath))
    .every((document) => document.getText() === readFileSync(document.uri.fsPath, "utf8"));
}
