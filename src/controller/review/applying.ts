import { presentVersion } from "../../task/batch.ts";
import type { Action } from "../../task/goal.ts";
import { refuse } from "../../task/refusal.ts";
import type { Draft } from "../../task/state.ts";
import { whyNotApply } from "../../task/why-not.ts";
import { requireCheckedOut } from "../../workspace/git/sparse.ts";
import { runInProject } from "../finish/running.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteProblems } from "../open/problems.ts";
import type { Editor, Ports } from "../ports.ts";
import { keepAccess } from "./access.ts";
import { requireMovable, requireSaved } from "./origins.ts";

/** Writes the drafts of these steps as one batch. A generated file has no bytes yet, and waits for its command. */
export async function writeDrafts(open: OpenTask, editor: Editor, { steps, keep }: Action & { type: "write" }) {
  const drafts = open.task.drafts.filter(({ step }) => steps.includes(step));
  await requireApplicable(open, editor, drafts);
  noteProblems(open.task, open.live, editor);
  const paths = drafts.flatMap(({ path, proposal }) => (proposal.command ? [] : path));
  await open.write({ type: "applying", paths, keep });
}

/** The command runs outside the queue and can be stopped. Its files are in the store, so that it can be undone. */
export async function generate(open: OpenTask, ports: Ports, { step, keep }: Action & { type: "generate" }) {
  const drafts = open.task.drafts.filter((draft) => draft.step === step);
  // An earlier command may have run since the click.
  await requireApplicable(open, ports.editor, drafts);
  for (const { origin } of drafts) await open.contents.bytes(origin.before);
  await keepAccess(
    open,
    drafts.map(({ path }) => presentVersion(open.task, path)),
  );
  await open.record([{ type: "commandStarted", step, keep }]);
  const running = runInProject(open, ports, drafts[0]?.proposal.command ?? "", open.untilStopped());

  void running.then(({ stopped, exitCode, output, changes }) =>
    open.later(async () => {
      if (open.task.generating !== step) return;
      const others = changes.map(({ path }) => path).filter((path) => !drafts.some((draft) => draft.path === path));
      await open.note([{ type: "commandEnded", run: stopped ? undefined : { exitCode, output, others } }]);
      await open.settle();
    }),
  );
}

async function requireApplicable(open: OpenTask, editor: Editor, drafts: Draft[]): Promise<void> {
  const { task, disk } = open;
  for (const { path, origin } of drafts)
    for (const each of [path, origin.from?.path ?? path]) requireSaved(task, editor, each);
  const why = whyNotApply(task, disk, drafts);
  if (why) refuse(why);
  await requireMovable(
    open,
    drafts.flatMap(({ origin }) => origin.from?.path ?? []),
  );
  await requireCheckedOut(
    task.root,
    drafts.flatMap(({ path, origin }) => (origin.before === null ? path : [])),
  );
}
