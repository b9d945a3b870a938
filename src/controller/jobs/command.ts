import { presentVersion } from "../../task/batch.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import type { Action } from "../../task/goal.ts";
import { jobEnded } from "../../task/jobs.ts";
import { runInProject } from "../finish/running.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { keepAccess } from "../review/access.ts";
import { requireApplicable } from "../review/applying.ts";
import { type Finish, jobStart, type RunningJob, runJob } from "./run-job.ts";

/** Runs the command that generates a step's files. They are stored first, so that it can be undone. */
export async function generate(open: OpenTask, ports: Ports, { step, keep }: Action & { type: "generate" }) {
  const drafts = waitingDrafts(open.task).filter((draft) => draft.step === step);
  const paths = drafts.map(({ path }) => path);

  async function announce(job: string): Promise<void> {
    // Another command may have run since the click.
    await requireApplicable(open, ports.editor, drafts);
    for (const { origin } of drafts) await open.contents.bytes(origin.before);
    await keepAccess(
      open,
      paths.map((path) => presentVersion(open.task, path)),
    );
    await open.record([{ type: "commandStarted", job, step, keep }]);
  }

  async function run({ id, signal }: RunningJob): Promise<Finish> {
    let refusal: unknown;
    await open.later(() =>
      announce(id).catch((error) => {
        refusal = error;
      }),
    );
    if (open.task.batch?.job !== id) throw refusal ?? signal.reason;
    const ran = await runInProject(open, ports, drafts[0]?.proposal.command ?? "", signal);
    const others = ran.changes.map(({ path }) => path).filter((path) => !paths.includes(path));
    const run = { exitCode: ran.exitCode, output: ran.output, others };
    return () => [ran.stopped ? jobEnded(id, "stopped") : { type: "commandRan", step, run }];
  }

  const start = jobStart({ kind: "command", goal: open.live.goal?.name, about: step });
  return runJob(open, [start], (job) => open.alone(job.signal, () => run(job)));
}
