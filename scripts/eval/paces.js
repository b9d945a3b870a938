import { filesToDraft, waitingDrafts } from "../../src/task/drafts.ts";
import { whyNot } from "../../src/task/why-not.ts";
import { screenOf } from "../../test/support/screen.js";

// The clicks that lead from a proposed contract to changed files. The contract is approved as it came, extra files and
// all. Applying a generated file would run the model's command outside the sandbox, so such a file is skipped.
// `watched` acts, and takes the paths that may change. Each function returns the paths that it applied.

const AMENDMENTS = 2;

/** One WRITE step for each file, with no correction. */
export async function fileByFile({ controller, act }, watched) {
  const applied = [];
  for (const { path } of (await act("approve")).files) {
    const { files } = await watched("authorize", { route: "session", path });
    const isProposed = files.some((file) => file.path === path && file.status === "proposed");
    if (isProposed && !generated(controller).length) {
      await watched("apply", {}, [path]);
      await act("keep");
      applied.push(path);
    } else {
      if (controller.summary().state === "PROPOSED") await act("rejectContract");
      await act("dismiss");
      await act("skip", { path });
    }
  }
  return applied;
}

/** Approve and rehearse where the sidebar offers that, or else draft all. Then Apply all, with no checks. */
export async function allAtOnce(window, watched) {
  const { controller, act } = window;
  const isProposed = () => controller.summary().state === "PROPOSED";
  const may = (type) => !whyNot(controller.open.task, controller.open.disk, { type });
  const goal = screenOf(window).button("Approve and rehearse") ? "rehearse" : "draftAll";

  await watched("approve", { goal });
  for (let amendments = 0; ; ) {
    while (isProposed() && amendments++ < AMENDMENTS)
      await watched("approve", { goal: screenOf(window).button("Approve and rehearse") ? "rehearse" : "draftAll" });
    if (isProposed()) await act("rejectContract");
    await act("dismiss");
    // A file that gets no draft stops the click. It is skipped, so that the others still get their turn.
    const { path } = controller.open.task.steps.at(-1) ?? {};
    if (!filesToDraft(controller.open.task).includes(path)) break;
    await act("skip", { path });
    const hasWork = waitingDrafts(controller.open.task).length || filesToDraft(controller.open.task).length;
    if (hasWork && may(goal)) await watched(goal);
  }

  while (generated(controller).length) await act("skip", { path: generated(controller)[0].path });
  if (!may("applyAll")) return [];
  const paths = waitingDrafts(controller.open.task).map(({ path }) => path);
  await watched("applyAll", { goal: "keep" }, paths);
  return paths;
}

const generated = (controller) => waitingDrafts(controller.open.task).filter(({ proposal }) => proposal.command);
