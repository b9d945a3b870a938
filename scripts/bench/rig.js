import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { copySample, settingsFor } from "../../test/support/demo.js";
import { startEditor } from "../../test/support/editor/editor.js";
import { until } from "../../test/support/editor/until.js";
import { startModel } from "../../test/support/scripted-model.js";
import { bundleWorker } from "../bundle-worker.js";
import { obtainVsix } from "../package/vsix.js";
import { scratchDirectory } from "../setup/cleanup.js";

/** What the figures share. Each costly part is made when a figure first asks for it. */
export async function startRig({ quick }) {
  const model = await startModel();
  let vsix;
  let workerPath;
  let editor;

  const rig = {
    model,
    rounds: (usual) => (quick ? Math.ceil(usual / 5) : usual),
    sample: () => copySample(join(scratchDirectory("sample"), "tiny-todo")),
    vsix: () => (vsix ??= obtainVsix()),

    async workerPath() {
      if (workerPath) return workerPath;
      const directory = scratchDirectory("worker");
      await bundleWorker(directory);
      workerPath = join(directory, "worker.cjs");
      return workerPath;
    },

    async editor() {
      if (editor) return editor;
      editor = await startEditor({ vsix: await rig.vsix() });
      await editor.setSettings(settingsFor(model));
      return editor;
    },

    /** The only window, on this folder, once the extension is active. */
    async open(folder) {
      const window = await (await rig.editor()).open(folder);
      await window.current();
      rig.editorName = await window.evaluate((vscode) => `${vscode.env.appName} on VS Code ${vscode.version}`);
      return window;
    },

    /** The same with the sidebar shown, once that has warmed the worker. */
    async openWarm(folder) {
      const window = await rig.open(folder);
      const warmings = () =>
        globSync("logs/**/Task Contract.log", { cwd: editor.dataDirectory }).filter((log) =>
          readFileSync(join(editor.dataDirectory, log), "utf8").includes("The worker is warm."),
        ).length;
      const before = warmings();
      await window.sidebar();
      await until("the view to warm the worker", () => warmings() > before, 120_000);
      return window;
    },

    async stop() {
      await Promise.all([editor?.stop(), model.close()]);
    },
  };
  return rig;
}
