import { basename } from "node:path";
import { until } from "../../test/support/editor/until.js";
import { call, edit } from "../record/replies.js";
import { userAt } from "../record/user.js";
import { endedTrials, lastTrial, newestEvents } from "./journal.js";

const OPEN_THE_NETWORK = "Open the network and rehearse";
const COMMANDS_MS = 5 * 60_000;

/** What a developer does in the window of one project, with the model's part scripted. */
export function developerAt({ editor, window, model }) {
  const user = userAt(window);
  const button = async (name) => (await window.sidebar()).getByRole("button", { name, exact: true });

  /** Clicks a button that starts a trial, and waits for the result. */
  async function trialAfter(name) {
    const ended = () => endedTrials(newestEvents(editor)).length;
    const earlier = ended();
    await user.click(name);
    const task = await until(
      "the rehearsal to end",
      async () => {
        await window.page.waitForTimeout(250);
        if (await (await button("Agree and rehearse")).isVisible()) return { notice: "This machine has no sandbox." };
        const task = await window.current();
        return !task.busy && task.rehearsal?.status !== "running" && (ended() > earlier || task.notice) && task;
      },
      COMMANDS_MS,
    );
    if (!task.rehearsal) throw new Error(`The rehearsal gave no result. ${task.notice ?? ""}`);
    return { ...task.rehearsal, trial: lastTrial(newestEvents(editor)) };
  }

  return {
    /** Starts a task whose one draft is this edit, and rehearses it. `generated` is a file that a command makes. */
    async rehearse({ path, from, to }, check, generated) {
      const files = [{ path, action: "edit", change: "Change one line" }];
      if (generated) files.push({ ...generated, action: "generate", change: "" });
      model.reset();
      model.script(
        call("submit_contract", { goal: `Change ${path}.`, files, checks: [{ command: check }] }),
        edit("Change one line", from, to),
      );
      await window.execute("workbench.action.closeAllEditors");
      await window.execute("taskContract.new");
      await user.type(`Change one line of ${path}`);
      await user.click("Inspect and propose a contract");
      await user.sees("Review the contract");
      return trialAfter("Approve and rehearse");
    },

    /** Gives the result with the network open, or undefined if the sidebar does not offer that. */
    async openNetworkIfOffered() {
      const isOffered = async () => (await button(OPEN_THE_NETWORK)).isVisible();
      return (await until("the offer", isOffered, 5000).catch(() => false)) ? trialAfter(OPEN_THE_NETWORK) : undefined;
    },

    /** The text of a generated file, as its diff shows it before Apply. */
    async preview(path) {
      await user.click(path);
      const diff = await until(`the preview of ${path}`, async () => {
        const diff = await window.diff();
        return diff.title === `${basename(path)} (as rehearsed)` && diff;
      });
      return diff.modified;
    },

    /** Applies the drafts, waits for the checks, and accepts if they passed. Gives the task, and the check's time. */
    async apply() {
      await user.click(/^Apply and run /);
      const hasRun = ({ status }) => status === "passed" || status === "failed";
      const task = await until(
        "the checks to end",
        async () => {
          await window.page.waitForTimeout(250);
          const task = await window.current();
          return !task.busy && (task.checks.every(hasRun) || task.notice) && task;
        },
        COMMANDS_MS,
      );
      if (task.outcome === "PASS") {
        await user.click("Accept");
        await until("the task to be accepted", async () => (await window.current()).state === "ACCEPTED");
      }
      const { evidence } = newestEvents(editor).findLast(({ type }) => type === "checked") ?? {};
      return { ...task, milliseconds: evidence?.durationMs };
    },
  };
}
