import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { respond, settingsFor } from "../demo.js";
import { startModel } from "../scripted-model.js";
import { git } from "../target.js";
import { withoutLanguages } from "./editor.js";
import { editor } from "./shared.js";
import { press } from "./sidebar.js";
import { until } from "./until.js";

/** A window takes seconds to start, so each block hands its own to the next. */
let handedOn;

/**
 * Gives the tests of a `describe` block a window on a clean sample, a scripted model, and the actions of a person.
 * The window can be an earlier block's, with its past tasks. Either way it shows the request form.
 * `actions` counts every click and every text typed, and `menus` how often the menu had to be opened first.
 */
export function developer({ settings = settingsFor } = {}) {
  let hasFailed = false;
  const me = {
    actions: 0,
    menus: 0,
    read: (path) => readFileSync(join(me.root, path), "utf8"),
    button: async (name) => (await me.window.sidebar()).getByRole("button", { name, exact: true }),

    async click(name) {
      me.actions++;
      if (await press(await me.window.sidebar(), name)) me.menus++;
    },

    async type(label, text) {
      me.actions++;
      await (await me.window.sidebar()).getByLabel(label, { exact: typeof label === "string" }).fill(text);
    },

    /** Waits until the sidebar shows this text. */
    async sees(text) {
      await shown((await me.window.sidebar()).getByText(text).filter({ visible: true }).first());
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

    /** The same, up to the diff of its first file's proposal. */
    async propose(text) {
      await me.approve(text);
      await me.run("authorizeNext");
      const { files } = await me.when(({ files }) => files[0].status === "proposed");
      await me.seesDiff(`${basename(files[0].path)} (draft)`);
    },

    /** Closes the tabs and terminals, and restores the sample. An edit before the editor has noticed would be a save conflict. */
    async reset() {
      await me.window.execute("workbench.action.closeAllEditors");
      await me.window.evaluate((vscode) => vscode.Disposable.from(...vscode.window.terminals).dispose());
      await me.window.execute("workbench.action.closePanel");
      await me.window.execute("notifications.clearAll");
      git(me.root, "reset", "--hard", git(me.root, "rev-list", "--max-parents=0", "HEAD").trim());
      git(me.root, "clean", "-fdq");
      await until("the editor to load its files again", () => me.window.evaluate(matchesDisk));
    },

    run: (name, ...args) => me.window.execute(`taskContract.${name}`, ...args),
  };

  before(async () => {
    me.model = await startModel();
    const isReused = editor.windows().includes(handedOn);
    if (!isReused) await editor.closeWindows();
    await editor.setSettings({ ...withoutLanguages, ...settings(me.model) });
    me.window = isReused ? handedOn : await editor.open(editor.sample());
    me.root = me.window.path;
    handedOn = undefined;
    if (!isReused) return;
    await me.reset();
    await me.run("new");
  });
  beforeEach(() => {
    me.actions = 0;
    me.menus = 0;
    me.model.reset();
    me.model.respond(respond);
  });
  afterEach(function () {
    hasFailed ||= this.currentTest.state === "failed";
  });
  after(() => {
    // A failure can leave a dialog or an unsaved tab in the way.
    if (!hasFailed && me.window?.path === me.root) handedOn = me.window;
    return me.model.close();
  });
  return me;
}

/** Playwright's own waits look only twice a second, once the first 300 ms are over. */
const shown = (locator) => until(`${locator}`, () => locator.isVisible());

function matchesDisk(vscode) {
  const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
  return vscode.workspace.textDocuments
    .filter(({ uri, isDirty }) => uri.scheme === "file" && !isDirty && existsSync(uri.fsPath))
    .every((document) => document.getText() === readFileSync(document.uri.fsPath, "utf8"));
}
