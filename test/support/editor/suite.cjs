/** What the editor loads with `require` and calls in its extension host. scripts/test/in-editor.js sets the scene. */
exports.run = async () => {
  const { default: Mocha } = await import("mocha");
  const { default: reporter } = await import("../../../scripts/test/reporter.js");
  const { until } = await import("./until.js");
  // A workspace's folders can arrive after its extensions have started.
  await until("the folders", () => require("vscode").workspace.workspaceFolders?.length);

  const { bundle, ...options } = JSON.parse(process.env.TASK_CONTRACT_MOCHA);
  const mocha = new Mocha({ ...options, reporter }).addFile(bundle);
  await mocha.loadFilesAsync();
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw `${failures} failed in the editor.`;
};
