import { requireApplicable, waitingProposals } from "../../task/decide-files.ts";
import type { TaskEvent } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { underReview, type Waiting } from "../../task/state.ts";
import { runInProject } from "../finish/running.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteProblems } from "../open/problems.ts";
import type { Ports } from "../ports.ts";
import { requireSaved } from "./origins.ts";
import { unsavedEdits } from "./proposals.ts";
import { write } from "./writing.ts";

interface Applying {
  /** One step's proposal, by default the first, or all that wait. */
  which: { step?: string } | "all";
  /** Otherwise each file stops at its actual diff. */
  keep: boolean;
  /** Follows once everything is written and kept, in the same turn of the queue. */
  next(): Promise<unknown>;
}

/** Writes the proposals' bytes, and then runs the commands of those that are generated. */
export async function apply(open: OpenTask, ports: Ports, { which, keep, next }: Applying): Promise<void> {
  const { editor } = ports;
  const chosen = () => (which === "all" ? open.task.proposals : waitingProposals(open.task, which.step));
  if (!chosen().length) refuse("No draft is waiting.");
  // Here, unlike before other intents, edits that cannot be taken must stop the click.
  await open.record(await unsavedEdits(open, editor));
  const proposals = chosen();
  for (const { path } of proposals) requireSaved(open.task, editor, path);
  requireApplicable(open.task, open.disk, proposals);

  noteProblems(open.task, open.live, editor);
  const changes = proposals
    .filter(({ proposal }) => !proposal.command)
    .map(({ path, origin, proposal }) => ({ path, origin, from: origin.before, to: proposal.after }));
  await write(open, editor, { type: "applying", paths: changes.map(({ path }) => path), keep }, changes);

  const commands = [
    ...Map.groupBy(
      proposals.filter(({ proposal }) => proposal.command),
      ({ step }) => step,
    ).values(),
  ];
  async function goOn(): Promise<void> {
    if (underReview(open.task) !== undefined) return;
    const files = commands.shift();
    await (files ? generate(open, ports, files, keep, goOn) : next());
  }
  await goOn();
}

/** The command runs outside the queue and can be stopped. Its files are in the store, so that it can be undone. */
async function generate(open: OpenTask, ports: Ports, files: Waiting[], keep: boolean, next: () => Promise<void>) {
  const [{ step, proposal }] = waitingProposals(open.task, files[0]?.step);
  // An earlier command may have run since the click.
  requireApplicable(open.task, open.disk, files);
  for (const { path, origin } of files) {
    requireSaved(open.task, ports.editor, path);
    await open.contents.bytes(origin.before);
  }
  await open.record([{ type: "commandStarted", step, keep }]);
  const signal = open.signalWhile((task) => task.generating === step);

  void runInProject(open, ports, proposal.command ?? "", signal).then(({ stopped, exitCode, output, changes }) =>
    open.later(async () => {
      if (signal.aborted) return;
      const others = changes.map(({ path }) => path).filter((path) => !files.some((file) => file.path === path));
      await open.note([{ type: "commandEnded", run: stopped ? undefined : { exitCode, output, others } }]);
      await open.settle();
      if (exitCode !== 0) return;
      // A file that the command leaves as it is was up to date.
      const same = open.task.proposals.filter((each) => each.step === step);
      const missing = files.find(({ path }) => !open.disk.files.get(path));
      if (missing) refuse(`The command did not make ${missing.path}.`);
      const kept = same.map(({ path, origin }): TaskEvent => ({ type: "kept", path, hash: origin.before }));
      if (kept.length) await open.note([{ type: "closed", why: "revoked", step }, ...kept]);
      await next();
    }),
  );
}
