import { mkdtempSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { obtainVsix } from "../../../scripts/package/vsix.js";
import { scratchDirectory } from "../../../scripts/setup/cleanup.js";
import { findEditor } from "../../../scripts/setup/editor.js";
import { createProfile, installExtension, quietSettings, writeSettings } from "../../../scripts/setup/profile.js";
import { copySample } from "../demo.js";
import { driveCodeServer } from "./code-server.js";
import { driveDesktop } from "./desktop.js";
import { listenForHosts } from "./hosts.js";
import { installChatModel, startLocalServers } from "./models.js";
import { until } from "./until.js";
import { openWindow } from "./window.js";

export const testSettings = {
  ...quietSettings,
  // Native dialogs and menus are out of Playwright's reach.
  "window.dialogStyle": "custom",
  "window.titleBarStyle": "custom",
  "window.menuStyle": "custom",
  "files.simpleDialog.enable": true,
  "window.restoreWindows": "none",
  "workbench.reduceMotion": "on",
  // With no GPU, drawing these is much of a window's work.
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "terminal.integrated.gpuAcceleration": "off",
  // This would search every process for ports, again and again.
  "remote.autoForwardPorts": false,
  "git.openRepositoryInParentFolders": "never",
  // The full language server would take a core to itself in each new window.
  "typescript.tsserver.useSyntaxServer": "always",
};

/** A language server takes seconds to start, and works on every file that is shown. Few tests need one. */
export const withoutLanguages = process.env.TASK_CONTRACT_ALL_LOOKS
  ? {}
  : { "files.associations": { "*.md": "plaintext", "*.js": "plaintext", "*.cjs": "plaintext" } };

/**
 * A real editor in a fresh profile, with the .vsix installed. `env` is added to the editor's environment,
 * `scale` is the pixel density of screenshots, and `trusted: false` leaves Workspace Trust on.
 */
export async function startEditor({ vsix, env, viewport = { width: 1280, height: 800 }, scale, trusted } = {}) {
  const product = await findEditor();
  const directory = scratchDirectory("ui");
  const hosts = await listenForHosts(directory);
  const local = await startLocalServers();
  const profile = createProfile(product, directory, {
    npm_config_update_notifier: "false",
    ...local.env,
    ...env,
    ...hosts.env,
  });
  hosts.installProbe(profile);
  installChatModel(profile);
  await installExtension(profile, vsix ?? (await obtainVsix()));
  const drive = product.kind === "desktop" ? driveDesktop : driveCodeServer;
  const driver = await drive(profile, { viewport, scale, trusted });

  const windows = new Set();
  let settings = {};
  let revision = 0;
  const newDirectory = () => mkdtempSync(join(directory, "project-"));

  const editor = {
    kind: product.kind,
    /** The editor's user data, which holds the extension's global storage and the logs. */
    dataDirectory: profile.data,
    /** The scripted server that this editor takes for Ollama and for LM Studio. */
    localServer: local.server,
    windows: () => [...windows],

    /** A committed copy of the sample project, removed with the profile. */
    sample: (name = "tiny-todo") => copySample(join(newDirectory(), name)),

    /**
     * Another path to a folder, which the editor takes for a new workspace, with no tabs to bring back. A workspace
     * file would not do: code-server starts one with no folders and reads them meanwhile, and at times loses them.
     */
    alias(folder) {
      const link = join(newDirectory(), basename(folder));
      symlinkSync(folder, link, "junction");
      return link;
    },

    /** Closes every window, then opens a folder or nothing. */
    async open(target) {
      await editor.closeWindows();
      return editor.openAnother(target);
    },

    async openAnother(path) {
      const sameAs = editor.windows().find((window) => window.path === path);
      const window = await openWindow({ editor, driver, hosts, path, sameAs, onClose: () => windows.delete(window) });
      windows.add(window);
      return window;
    },

    async closeWindows() {
      for (const window of windows) await window.close();
    },

    /** Replaces the user settings, and resolves once every window's extensions see them. */
    async setSettings(values) {
      settings = values;
      writeSettings(profile, { ...testSettings, ...settings, "probe.machineRevision": ++revision });
      for (const window of windows) await until("the settings to load", () => window.evaluate(load, revision));
    },

    /** Like `setSettings`, but keeps those set earlier through this object. */
    addSettings: (values) => editor.setSettings({ ...settings, ...values }),

    async stop() {
      await driver.stop();
      windows.clear();
      hosts.close();
      await local.server.close();
    },
  };
  await editor.setSettings({});
  return editor;
}

async function load(vscode, revision) {
  const probe = vscode.workspace.getConfiguration("probe");
  if (probe.get("machineRevision") !== revision) return false;
  // code-server watches only the machine's settings file. Writing to the user's makes it read that one again.
  await probe.update("userRevision", revision, vscode.ConfigurationTarget.Global);
  return true;
}
