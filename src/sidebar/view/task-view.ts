import { openJob } from "../../task/jobs.ts";
import type { Remedy } from "../../task/refusal.ts";
import { asItEnded, type Task, titleOf } from "../../task/state.ts";
import type { Fault } from "../../task/values.ts";
import type { Action, TaskView, ViewNotice } from "../protocol.ts";
import { badgeOf } from "./badge.ts";
import { action, command } from "./buttons.ts";
import { checksSection, diagnosisSection, reviewSection } from "./checks.ts";
import { commentsSection } from "./comments.ts";
import { amendmentSection, backlogSection, contractSection, replySection } from "./contract.ts";
import { conversationSection } from "./conversation.ts";
import type { TaskFacts } from "./facts.ts";
import { filesSection } from "./files.ts";
import { present } from "./labels.ts";
import { nextCard } from "./next.ts";
import { withOffered } from "./offered.ts";
import { isRehearsed, rehearsalSection, storySection } from "./rehearsal.ts";
import { commitSection, outsideSection, problemsSection, unreadSection } from "./side-effects.ts";
import { spendingLine } from "./spending.ts";
import { cutSection, stepsSection, streamSection } from "./steps.ts";

const envelopes = { runner: "TCAF runner envelope", pasted: "Pasted envelope" };

export function taskView(now: TaskFacts, seen: string, notice?: ViewNotice): TaskView {
  const facts = { ...now, disk: asItEnded(now.task, now.disk) };
  const { task } = facts;
  const manual = task.steps.at(-1)?.route === "manual";
  return withOffered(now, {
    screen: "task",
    id: task.id,
    seen,
    notice,
    title: titleOf(task),
    badge: badgeOf(facts),
    links: present([
      task.source !== "built-in" && action(envelopes[task.source], { type: "showEnvelope" }, "mail"),
      command(manual ? "Manual route" : (facts.model ?? "No model"), "chooseModel", manual ? "clippy" : "sparkle"),
    ]),
    asides: present([facts.folder && `in ${facts.folder}`, spendingLine(task)]),
    sections: present([
      replySection(facts),
      diagnosisSection(facts),
      amendmentSection(facts),
      filesSection(facts),
      openJob(task, "session") && streamSection(facts),
      commentsSection(facts),
      commitSection(facts),
      problemsSection(facts),
      unreadSection(facts),
      cutSection(facts),
      outsideSection(facts),
      rehearsalSection(facts),
      !isRehearsed(task) && checksSection(facts),
      reviewSection(facts),
      contractSection(facts),
      storySection(facts),
      backlogSection(facts),
      conversationSection(facts),
      stepsSection(facts),
    ]),
    next: nextCard(now),
  });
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
