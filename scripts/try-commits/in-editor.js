import { startEditor } from "../../test/support/editor/editor.js";
import { until } from "../../test/support/editor/until.js";
import { userAt } from "../record/user.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { lastTrial, newestEvents } from "../try-projects/journal.js";
import { home } from "../try-projects/tools.js";
import { openWithRealHome, settingsIn } from "../try-projects/window.js";

/** Rehearses in the packaged extension. `rehearse` gives the API's summary, the sidebar's text and the place. */
export async function inEditor(model, proofSeconds) {
  const editor = await startEditor({ env: { TASK_CONTRACT_COPIES: scratchDirectory("copies", home) } });
  let window;

  async function rehearse(root, place) {
    await editor.setSettings({ ...settingsIn(place, model), "taskContract.rehearsal.proofSeconds": proofSeconds });
    if (window?.path !== root) {
      await editor.closeWindows();
      window = await openWithRealHome(editor, root);
    }
    const user = userAt(window);
    const taskWhen = (what, holds) =>
      until(
        what,
        async () => {
          await window.page.waitForTimeout(250);
          const task = await window.current();
          return holds(task) && task;
        },
        proofSeconds * 2000,
      );
    await window.execute("workbench.action.closeAllEditors");
    await window.execute("taskContract.new");
    await user.type("Make the commit");
    await user.click("Inspect and propose a contract");
    await user.click("Approve and rehearse");
    let task = await taskWhen("the rehearsal to end", ({ busy, rehearsal, notice }) => !busy && (rehearsal || notice));
    if (task.rehearsal?.status === "passed") {
      if (place === "copy") {
        await taskWhen("the experiments to be offered", ({ proof }) => proof?.status === "offered");
        await window.execute("taskContract.runExperiments");
      }
      task = await taskWhen("the experiments to end", ({ proof }) => ["done", "stale"].includes(proof?.status));
      // The sidebar is drawn a moment after the API has changed.
      await window.page.waitForTimeout(500);
    }
    const text = await (await window.sidebar()).locator("body").innerText();
    return { task, text, place: lastTrial(newestEvents(editor))?.place };
  }
  return { rehearse, stop: () => editor.stop() };
}
