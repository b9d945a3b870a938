/** What the editor loads with `require` and calls in its extension host. scripts/test/in-editor.js sets the scene. */
exports.run = async () => {
  const { default: Mocha } = await import("mocha");
  const { default: reporter } = await import("../../../scripts/test/reporter.js");
  const { until } = await import("./until.js");
  // code-server starts a workspace with no folders and reads them meanwhile. If it loses them, only a change to the
  // file makes it look again.
  const { workspace } = require("vscode");
  await until("the folders", async () => {
    const arrived = () => workspace.workspaceFolders?.length;
    if (await until("them to arrive", arrived, 10_000).catch(() => false)) return true;
    require("node:fs").appendFileSync(workspace.workspaceFile.fsPath, "\n");
  });

  const { bundle, ...options } = JSON.parse(process.env.TASK_CONTRACT_MOCHA);
  const mocha = new Mocha({ ...options, reporter }).addFile(bundle);
  await mocha.loadFilesAsync();
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw `${failures} failed in the editor.`;
};
