import { join } from "node:path";
import { root } from "../../../scripts/setup/paths.js";
import { descendants, kill } from "../../../scripts/setup/processes.js";
import { accessibilityViolations, setSidebarWidth, sidebarFrame } from "./sidebar.js";
import { until } from "./until.js";

const extensionId = "task-contract.task-contract";

// Theme ids change between releases, so each is found by its kind, which is also a class of the workbench.
const themeKinds = { light: "vs", dark: "vs-dark", "high-contrast": "hc-black", "high-contrast-light": "hc-light" };

export async function openWindow({ editor, driver, hosts, path, sameAs, onClose }) {
  let page;
  let frame;
  let host = await hosts.startedBy(async () => {
    page = await driver.open(path, { sameAs });
  });
  page.setDefaultTimeout(90_000);

  const worker = () => descendants(host.pid).find(({ command }) => /task-contract-\d.*worker/.test(command));

  function killOwn(pid) {
    if (!descendants(driver.pid()).some((entry) => entry.pid === pid)) throw new Error(`${pid} is not this editor's.`);
    kill(pid);
  }

  const window = {
    page,
    path,

    /** Runs `fn(vscode, ...args)` in the extension host. It sees none of your variables; arguments and result are JSON. */
    evaluate: (fn, ...args) => host.evaluate(fn, ...args),

    /** Runs a command by its id. */
    execute: (...command) => host.evaluate((vscode, ...all) => vscode.commands.executeCommand(...all), ...command),

    /** What the extension's exported API says of the current task. */
    current: () =>
      host.evaluate(async (vscode, id) => (await vscode.extensions.getExtension(id).activate()).current(), extensionId),

    /** Runs a command as a person does, by its full title in the palette. */
    async command(title) {
      await page.bringToFront();
      await window.execute("workbench.action.quickOpen", `>${title}`);
      await window.pick(title);
    },

    /** Clicks the row with this exact label in the open quick pick. */
    async pick(label) {
      const name = page.locator(".label-name").getByText(label, { exact: true });
      await page.locator(".quick-input-list .monaco-list-row:visible", { has: name }).first().click();
    },

    /** The sidebar's Playwright frame, opening the view if need be. Ask again after it was hidden or reloaded. */
    async sidebar() {
      frame = await sidebarFrame(window, extensionId, frame);
      return frame;
    },
    setSidebarWidth: (pixels) => setSidebarWidth(window, pixels),
    axe: async (options) => accessibilityViolations(await window.sidebar(), options),

    /** Waits for a diff to be the active editor, and gives its title and the whole text of both sides. */
    async diff() {
      const line = page.locator(".monaco-diff-editor .editor.modified .view-line:visible").first();
      return until("a diff to be the active editor", async () => (await line.isVisible()) && host.evaluate(activeDiff));
    },

    clipboard: () => host.evaluate((vscode) => vscode.env.clipboard.readText()),

    async setTheme(name) {
      const kind = themeKinds[name];
      if (!kind) throw new Error(`Choose one of these themes: ${Object.keys(themeKinds).join(", ")}.`);
      await editor.addSettings({ "workbench.colorTheme": await host.evaluate(themeOfKind, kind) });
      await page.locator(`.monaco-workbench.${kind}`).waitFor();
    },

    /** Writes test-output/NAME.png, of the whole window or with `{sidebar: true}` of the side bar. */
    async screenshot(name, { sidebar = false } = {}) {
      const file = join(root, "test-output", `${name.replace(/[^\w.-]+/g, "-").slice(0, 150)}.png`);
      await (sidebar ? page.locator(".part.sidebar") : page).screenshot({ path: file });
      return file;
    },

    async reload() {
      const old = host;
      // The host may end before it answers.
      host = await hosts.startedBy(() => void window.execute("workbench.action.reloadWindow").catch(() => {}));
      await until("the earlier extension host to end", () => !old.alive);
    },

    hostPid: () => host.pid,
    workerPid: () => worker()?.pid,

    /** Kills the extension host, runs `meanwhile`, and resolves when the editor has started another. */
    async killExtensionHost(meanwhile = () => {}) {
      const crash = async () => {
        killOwn(host.pid);
        await until("the extension host to end", () => !host.alive);
        await meanwhile();
      };
      // From the third crash in five minutes, the editor asks before it restarts the host.
      const restart = page.getByRole("button", { name: /^Restart (Remote )?Extension Host$/ });
      host = await hosts.startedBy(crash, () => restart.click({ timeout: 200 }));
    },

    async killWorker() {
      const { pid } = await until("the worker to run", worker);
      killOwn(pid);
      await until("the worker to end", () => worker()?.pid !== pid);
    },

    async close() {
      onClose();
      await driver.close(page);
      await until("the extension host to end", () => !host.alive);
    },
  };
  return window;
}

async function activeDiff(vscode) {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (!(tab?.input instanceof vscode.TabInputTextDiff)) return undefined;
  const textOf = async (uri) => (await vscode.workspace.openTextDocument(uri)).getText();
  return { title: tab.label, original: await textOf(tab.input.original), modified: await textOf(tab.input.modified) };
}

function themeOfKind(vscode, kind) {
  const { themes } = vscode.extensions.getExtension("vscode.theme-defaults").packageJSON.contributes;
  const candidates = themes.filter((theme) => theme.uiTheme === kind);
  return (candidates.find((theme) => theme.id.includes("Modern")) ?? candidates[0]).id;
}
