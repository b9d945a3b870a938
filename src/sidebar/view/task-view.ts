import { openJob } from "../../task/jobs.ts";
import { outcomeOf, stateOf, type TaskState } from "../../task/progress.ts";
import type { Remedy } from "../../task/refusal.ts";
import { openTrial } from "../../task/rehearsal.ts";
import { asItEnded, shownRevision, type Task, titleOf } from "../../task/state.ts";
import type { Fault } from "../../task/values.ts";
import type { Action, TaskView, Tone, ViewNotice } from "../protocol.ts";
import { action, command } from "./buttons.ts";
import { checksSection, diagnosisSection, reviewSection } from "./checks.ts";
import { amendmentSection, backlogSection, contractSection, conversationSection, replySection } from "./contract.ts";
import type { TaskFacts } from "./facts.ts";
import { filesSection } from "./files.ts";
import { present } from "./labels.ts";
import { nextCard } from "./next.ts";
import { withoutRefused } from "./offered.ts";
import { rehearsalSection } from "./rehearsal.ts";
import { commitSection, outsideSection, problemsSection, unreadSection } from "./side-effects.ts";
import { spendingLine } from "./spending.ts";
import { cutSection, stepsSection, streamSection } from "./steps.ts";

const envelopes = { runner: "TCAF runner envelope", pasted: "Pasted envelope" };
const outcomeTones = {
  PASS: "good",
  FAIL: "bad",
  BLOCKED: "warning",
  PARTIAL: "warning",
  "READY FOR CHECK": "plain",
} as const;

export function taskView(now: TaskFacts, seen: string, notice?: ViewNotice): TaskView {
  const facts = { ...now, disk: asItEnded(now.task, now.disk) };
  const { task, disk } = facts;
  const state = stateOf(task, disk);
  const outcome = outcomeOf(task, disk);
  const manual = task.steps.at(-1)?.route === "manual";
  // The story comes first while its drafts wait.
  const isAboutDrafts = Boolean(openTrial(task) || openJob(task, "trial"));
  const stream = openJob(task, "session") && streamSection(facts);
  return withoutRefused(now, {
    screen: "task",
    id: task.id,
    seen,
    notice,
    title: titleOf(task),
    badges: present<{ text: string; tone: Tone }>([
      { text: stateInWords(task, state), tone: state === "BLOCKED" ? "warning" : "plain" },
      outcome && outcome !== state && { text: outcome, tone: outcomeTones[outcome] },
      facts.folder && { text: `in ${facts.folder}`, tone: "plain" },
    ]),
    links: present([
      task.source !== "built-in" && action(envelopes[task.source], { type: "showEnvelope" }, "mail"),
      command(manual ? "Manual route" : (facts.model ?? "No model"), "chooseModel", manual ? "clippy" : "sparkle"),
    ]),
    spending: spendingLine(task),
    sections: present([
      replySection(facts),
      diagnosisSection(facts),
      amendmentSection(facts),
      commitSection(facts),
      isAboutDrafts && rehearsalSection(facts),
      isAboutDrafts && stream,
      filesSection(facts),
      contractSection(facts),
      !shownRevision(task) && conversationSection(facts),
      problemsSection(facts),
      unreadSection(facts),
      cutSection(facts),
      outsideSection(facts),
      checksSection(facts),
      !isAboutDrafts && rehearsalSection(facts),
      reviewSection(facts),
      !isAboutDrafts && stream,
      backlogSection(facts),
      shownRevision(task) && conversationSection(facts),
      stepsSection(facts),
    ]),
    next: nextCard(now),
  });
}

/** The state DRAFTING is about the contract. On screen, a draft is always a file's. */
function stateInWords(task: Task, state: TaskState): string {
  if (state !== "DRAFTING") return state.replace("_", " ");
  return task.reply?.kind === "answer" ? "ANSWERED" : "PLANNING";
}

const remedies: Record<Remedy, Action[]> = {
  reason: [],
  save: [action("Save all", { type: "saveAll" })],
  openFolder: [action("Open a folder", { type: "openFolder" })],
  takeOver: [action("Take over here", { type: "takeOver" })],
};

export function noticeView(notice: { text: string; remedy?: Remedy } | undefined, task?: Task): ViewNotice | undefined {
  if (!notice) return undefined;
  const { fault } = task?.steps.findLast(({ fault }) => fault && notice.text.startsWith(fault.message)) ?? {};
  return { text: notice.text, actions: notice.remedy ? remedies[notice.remedy] : fault ? cures(fault) : [] };
}

function cures({ kind, message }: Fault): Action[] {
  const settings = action("Open settings", { type: "openSettings" });
  const model = command("Change the model", "chooseModel");
  if (kind === "auth" || (kind === "settings" && /enter a key/i.test(message)))
    return [command("Enter a key", "setKey"), model];
  if (kind === "settings" || kind === "runner" || kind === "tools") return [settings];
  if (kind === "unreachable") return [command("Test connection", "testConnection"), model];
  return [model, command("Show the log", "showLog")];
}
