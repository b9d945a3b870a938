import { settingsFor } from "../../test/support/demo.js";
import { startEditor } from "../../test/support/editor/editor.js";
import { startModel } from "../../test/support/scripted-model.js";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { addFeature } from "./add-feature.js";
import { cameraOn } from "./camera.js";
import { obtainFfmpeg } from "./ffmpeg.js";
import { fixBug } from "./fix-bug.js";
import { rename } from "./rename.js";
import { reviewBranch } from "./review-branch.js";
import { userAt } from "./user.js";

// The rename comes last, because the sidebar remembers its "draft all" and would offer that first to a later job.
const jobs = { bug: fixBug, feature: addFeature, review: reviewBranch, rename };

const looks = {
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.statusBar.visible": false,
  "window.commandCenter": false,
  "workbench.layoutControl.enabled": false,
  "breadcrumbs.enabled": false,
  "editor.fontSize": 13,
  "editor.wordWrap": "on",
  "editor.lightbulb.enabled": "off",
  "diffEditor.renderSideBySide": false,
};

/** `node scripts/record.js [JOB…]` */
export async function main(args) {
  const names = Object.keys(jobs);
  const unknown = args.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no job "${unknown}". Choose from: ${names.join(", ")}.`);

  await useBubblewrap();
  const ffmpeg = await obtainFfmpeg();
  const model = await startModel();
  const editor = await startEditor({ viewport: { width: 1220, height: 760 } });
  try {
    await editor.setSettings({ ...looks, ...settingsFor(model, "scripted-model", "auto") });
    const window = await editor.open(editor.sample());
    await window.setTheme("dark");
    await window.setSidebarWidth(400);
    let failures = 0;
    for (const name of names.filter((name) => args.length === 0 || args.includes(name))) {
      const user = userAt(window);
      model.reset();
      try {
        await user.startAfresh();
        await jobs[name]({ user, model, camera: cameraOn(window, ffmpeg) });
        console.log(`${name}: ${user.actions} actions, ${model.requests.length} model requests`);
      } catch (error) {
        failures++;
        console.error(`${name}: ${error.message}\nScreenshot: ${await window.screenshot(`record-${name}`)}`);
      }
    }
    return failures === 0 ? 0 : 1;
  } finally {
    await editor.stop();
    await model.close();
  }
}
