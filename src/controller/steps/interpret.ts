import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import {
  criteriaOf,
  isOldPath,
  namedChecks,
  type Outline,
  outlineFrom,
  outlineOf,
  type Revision,
  storedChecks,
} from "../../contract/revision.ts";
import { limits } from "../../limits.ts";
import { asksForMore } from "../../model/listeners/listener.ts";
import { contractIn, looseContract } from "../../model/replies/contract.ts";
import type { Changes } from "../../model/replies/write-call.ts";
import type { Answer } from "../../model/request.ts";
import { resolveRevision, rooted, submitted } from "../../project/resolving.ts";
import { closeDraft, reopen, revise } from "../../task/decide.ts";
import { draftFor, plainProposal, startOf } from "../../task/drafts.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { evolve } from "../../task/evolve.ts";
import { jobEnded, openSteps, openWrites } from "../../task/jobs.ts";
import { refuse, requireSize } from "../../task/refusal.ts";
import { type Step, shownRevision, type Task, titleOf, underReview } from "../../task/state.ts";
import { amend } from "../../tcaf/amendment.ts";
import { isStep, withoutMarkers } from "../../tcaf/envelope.ts";
import { readOutline } from "../../tcaf/outline.ts";
import { parseReply } from "../../tcaf/reply.ts";
import { parseReview } from "../../tcaf/review.ts";
import type { Target } from "../../workspace/target.ts";

/** What a step's answer or last words lead to. At most they put a draft before the developer; they grant nothing. */
export async function interpret(
  before: Task,
  target: Target,
  step: Step,
  text: string,
  answer?: Answer,
): Promise<TaskEvent[]> {
  requireSize(text, limits.replyBytes, "A reply");
  const job = step.id;
  const ended = (told: Omit<EventOf<"answered">, "type" | "job"> = {}): TaskEvent[] => [
    { type: "answered", job, ...told },
    jobEnded(job, "done"),
  ];
  const task = evolve(before, jobEnded(job, "done"), "");
  const changes = answer && "changes" in answer ? answer.changes : undefined;
  const wishes = changes ? await wished(target, task, step, changes) : [];
  if (answer && "proposal" in answer)
    return [{ type: "draftMade", job, proposal: answer.proposal }, ...ended(), ...wishes];
  if (step.basis) {
    const said = [text, changes?.reason].filter(Boolean).join("\n\n");
    const review = { ...parseReview(said, criteriaOf(shownRevision(task))), text: said, ...step.basis };
    return [...ended({ text: said }), { type: "reviewed", review }, ...wishes];
  }
  // A move is still to be made if its text needs no change, and an earlier draft is still wanted.
  const takenBack = answer && "takenBack" in answer ? answer.takenBack : undefined;
  if (changes?.files.length === 0 && (step.origin?.from || step.origin?.draft) && !takenBack)
    return [{ type: "draftMade", job, proposal: plainProposal(startOf(step.origin)) }, ...ended()];
  if (changes) {
    const blamed =
      step.kind === "DIAGNOSE" ? wishes.flatMap((wish) => (wish.type === "feedbackAdded" ? wish.path : [])) : undefined;
    const own = takenBack ? closeDraft(task, step.path ?? "") : [];
    return [...ended({ text: changes.reason, needless: !changes.files.length, blamed, takenBack }), ...own, ...wishes];
  }
  if (step.kind === "DIAGNOSE") return ended({ text });
  // A contract that went back to the model gives way to whatever the model then wrote in one of the forms.
  if (answer && "revision" in answer && parseReply(text, task.operation).kind === "unknown")
    return [...ended(), ...revise(task, { type: "contractRevised", ...answer })];
  if (step.kind === "WRITE" && !asksForMore(text)) return ended({ text });
  // TCAF's other operations, such as adopt, have written forms of their own.
  const mayAnswer = !step.contractOnly && task.operation === "task";
  const said = answer && "said" in answer && answer.said;
  if (said) return [...ended({ text: said }), { type: "replied", reply: { kind: "answer", text: said } }];
  return [...ended({ text }), ...(await received(target, task, text, mayAnswer))];
}

/** An approved file that the model wants changed is reopened, and any other makes an amendment. */
async function wished(target: Target, task: Task, step: Step, changes: Changes): Promise<TaskEvent[]> {
  const { reason, files } = changes;
  const shown = shownRevision(task);
  if (!shown) return [];
  const before = outlineFrom(shown);
  // Models go on calling a moved file by its old path.
  const current = (path: string) =>
    (isOldPath(shown, path) && shown.contract.files.find(({ from }) => from === path)?.path) || path;
  const wishes = files.map((file) => rooted(target, { ...file, path: current(file.path), text: file.path }));
  const { revision: asked } = await resolveRevision(target, { ...before, entries: wishes }, "model", shown);
  const again = asked.contract.files
    .filter(({ path }) => path !== step.path && shown.files.includes(path))
    .flatMap(({ path, change }): TaskEvent[] => [
      {
        type: "feedbackAdded",
        path,
        feedback: step.path
          ? { text: `The step for ${step.path} found that this file must change: ${change}\nIts reason: ${reason}` }
          : { text: `What is wrong: ${reason}`, change },
      },
      // A draft that a diagnosis blames stays, until its repair is made.
      ...(step.kind === "DIAGNOSE" && draftFor(task, path) ? [] : reopen(task, path)),
      // A session that is running has not heard this.
      ...openWrites(task).flatMap((other) => (other.path === path ? jobEnded(other.id, "restarted") : [])),
    ]);
  const added = asked.contract.files.filter(({ path }) => !shown.files.includes(path));
  const reasons = added
    .filter(({ action, replace }) => step.path && action !== "delete" && action !== "move" && !replace)
    .map(
      ({ path }): TaskEvent => ({
        type: "feedbackAdded",
        path,
        feedback: { text: `Why this file was added: ${reason}` },
      }),
    );
  const checks = step.kind === "WRITE" ? undefined : correctedChecks(task, changes);
  if (!added.length && !asked.unresolved.length && !checks) return again;
  const revision: Revision = {
    ...asked,
    contract: {
      ...shown.contract,
      ...(checks && { checks }),
      files: [...shown.contract.files.filter(({ path }) => !added.some((file) => file.path === path)), ...added],
    },
    files: [...shown.files, ...added.map(({ path }) => path)],
    unresolved: [...shown.unresolved, ...asked.unresolved],
  };
  return [...again, ...reasons, ...revise(task, { type: "contractRevised", revision, amendment: reason })];
}

/** The contract's checks with the commands that the model proposes, if it proposes any. */
function correctedChecks(task: Task, { checks: wishes = [] }: Changes) {
  const checks = namedChecks(shownRevision(task)?.contract);
  const corrected = checks.map((check) => {
    const present = task.commands.get(check.text) ?? check.command;
    const command = wishes.find(({ wrong, instead }) => wrong === present && instead !== present)?.instead;
    return command ? { text: command, command } : check;
  });
  return corrected.some((check, at) => check !== checks[at]) ? storedChecks(corrected) : undefined;
}

/** The manual route's way back: Cline's reply, as the developer copied it. */
export async function pastedReply(task: Task, target: Target, text: string): Promise<TaskEvent[]> {
  if (!text.trim()) refuse("Paste Cline's reply first.");
  if (isStep(text)) refuse("This is the step that was copied for Cline. Copy Cline's reply, and paste that.");
  const [step] = openSteps(task);
  // The write ends its step before Cline reports on it, and that report can look like a new list of files.
  const written = !step && task.steps.at(-1)?.end === "settled" && underReview(task);
  if (written && !asksForMore(text))
    refuse(`That reply asks for nothing more. Review ${written}, then keep or undo it.`);
  return step ? interpret(task, target, step, text) : received(target, task, text);
}

async function received(target: Target, task: Task, text: string, mayAnswer = false): Promise<TaskEvent[]> {
  const event = await readReply(target, text, "model", task);
  if (event.type === "contractRevised") return revise(task, event);
  const isAnswer = event.reply.kind === "unknown" && text.trim() && mayAnswer;
  // A small model may end its answer with the marker that it was sent.
  return [isAnswer ? { type: "replied", reply: { kind: "answer", text: withoutMarkers(text).trimEnd() } } : event];
}

export async function readReply(
  target: Target,
  text: string,
  by: Revision["by"],
  task?: Task,
): Promise<EventOf<"contractRevised" | "replied">> {
  const fields = text.search(/^\W{0,6}(?:Task ID|Goal|Modify)\b/m);
  if (fields >= 0) requireSize(text.slice(fields), limits.contractBytes, "A contract");
  const shown = task && shownRevision(task);
  const drafted = async (outline: Outline) =>
    ({ type: "contractRevised", revision: (await resolveRevision(target, outline, by, shown)).revision }) as const;
  const reply = parseReply(text, task?.operation ?? "task");
  const value = reply.kind === "unknown" && looseContract.safeParse(contractIn(text)).data;
  if (value) return { type: "contractRevised", revision: { ...(await submitted(target, value, shown)).revision, by } };
  switch (reply.kind) {
    case "contract":
      return drafted(readOutline(text));
    case "amendment":
      if (!shown) return { type: "replied", reply: { kind: "unknown", text } };
      return { ...(await drafted(amend(outlineFrom(shown), text))), amendment: text };
    case "files": {
      const paths = (reply.paths ?? []).map((path) => withoutProjectName(target, path));
      const { revision } = await drafted(documentsOutline(paths, task));
      const unresolved = reply.paths ? revision.unresolved : [unreadList];
      return { type: "contractRevised", revision: { ...revision, unresolved }, report: text };
    }
    default:
      return { type: "replied", reply: { ...reply, text } };
  }
}

const unreadList = {
  text: "The report's list of files",
  reason: "It could not be read. Pick the files that the report names, or ask the model to list them again.",
  candidates: [],
};

/** A tree of files often has the project's own folder at its top. */
function withoutProjectName({ root }: Target, path: string): string {
  const name = basename(root);
  return path.startsWith(`${name}/`) && !existsSync(join(root, name)) ? `./${path.slice(name.length + 1)}` : path;
}

/** A contract for the files that a bootstrap or adopt reply names. */
function documentsOutline(paths: string[], task?: Task): Outline {
  const type = task?.operation === "adopt" ? "FRAMEWORK_ADOPTION" : "PROJECT_ANALYSIS";
  const outline = outlineOf({
    goal: (task && titleOf(task)) || "Write the documents that the report proposes",
    files: paths.map((path) => ({ path, action: "edit", change: "" })),
    allowed: "write these documents as the reviewed reply describes them",
    forbidden: "changes to application code; dropping what an existing document says",
    checks: [{ manual: "Each document is true of the project" }],
  });
  const fields = {
    "Task ID": type.replaceAll("_", "-"),
    Type: type,
    Inspect: "the project's code and documents",
    "Check mode": "MANUAL",
    Stop: "when the last document is written",
  };
  return { ...outline, checkMode: "MANUAL", fields: Object.entries(fields).map(([name, value]) => ({ name, value })) };
}
