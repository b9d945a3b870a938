import { checksOf, undelivered } from "../../task/progress.ts";
import { draftsOf, filesToWrite, isNeedless, isOutdatedDraft, nextFile } from "../../task/proposals.ts";
import type { Waiting } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Card } from "../protocol.ts";
import { action, askForChange, asking, writeAgain } from "./buttons.ts";
import { checksToFollow, mayDraft, type TaskFacts } from "./facts.ts";
import { literal, named, present, script } from "./labels.ts";
import { writeLabel } from "./next-write.ts";

export function proposalCard(facts: TaskFacts, { path, step, origin, proposal }: Waiting): Card {
  const { summary, warnings, command } = proposal;
  const reject = asking(
    "Reject",
    { type: "reject", reason: "", step },
    "reason",
    "Why? The next attempt is told. (optional)",
    { optional: true },
  );
  if (command) {
    return {
      title: `Generate ${named(facts.task.proposals.map((each) => each.path))}`,
      body: "The command runs in a terminal, and can change anything. Its diff follows, and Undo restores the file.",
      code: script([command]),
      primary: action("Run the command", { type: "apply", step }),
      actions: [action("Skip", { type: "skip", path })],
    };
  }
  const apply = action("Apply", { type: "apply", step });
  const next = nextFile(facts.task);
  const checks = next === undefined && mayDraft(facts) ? checksToFollow(facts) : [];
  // With nothing to check and nothing else open, there is only Accept left.
  const accept = !next && !checksOf(facts.task, facts.disk).length && !undelivered(facts.task, facts.disk).length;
  const then = next
    ? writeLabel(facts, next)
    : checks.length
      ? `run ${plural(checks.length, "check")}`
      : accept
        ? "accept"
        : "keep";
  const onward =
    mayDraft(facts) &&
    action(`Apply and ${then}`, { type: "apply", step, onward: true, check: checks.length > 0, accept });
  return {
    title: origin.from ? `Move ${literal(origin.from.path)} to ${literal(path)}` : `Proposal for ${literal(path)}`,
    body: present([summary, `${sizeOf([proposal])} Nothing is written yet.`]).join("\n"),
    code: script(checks) || undefined,
    warnings,
    primary: onward || apply,
    actions: present([onward && apply, reject, action("Show the diff", { type: "showFile", path })]),
  };
}

export function draftsCard(facts: TaskFacts): Card {
  const { task, disk } = facts;
  const drafts = draftsOf(task);
  const outdated = task.proposals.find((waiting) => isOutdatedDraft(disk, waiting));
  if (outdated)
    return outdatedCard(facts, outdated.path, drafts.find(({ step }) => step === outdated.step) ?? outdated);

  const left = filesToWrite(task);
  const untried = left.filter((path) => !isNeedless(task, path));
  const checks = left.length ? [] : checksToFollow(facts);
  const commands = drafts.flatMap(({ proposal }) => proposal.command ?? []);
  const runs = present([
    commands.length > 0 && plural(commands.length, "command"),
    checks.length > 0 && plural(checks.length, "check"),
  ]);
  const applyAll = (label: string, check: boolean) => action(label, { type: "applyAll", check });
  const apply = applyAll(runs.length ? `Apply all and run ${runs.join(" and ")}` : "Apply all", checks.length > 0);
  const rest =
    untried.length > 0 && action(`Draft the remaining ${plural(untried.length, "file")}`, { type: "draftAll" });
  return {
    title: `${plural(drafts.length, "draft")} to review`,
    body: `${sizeOf(drafts.map(({ proposal }) => proposal))} Nothing is written yet.`,
    code: script([...commands, ...checks]) || undefined,
    warnings: present([
      left.length > 0 && `No draft for ${named(left)}.`,
      ...drafts.flatMap(({ path, proposal }) => proposal.warnings.map((warning) => `${literal(path)}: ${warning}`)),
    ]),
    primary: rest || apply,
    actions: present([
      rest && apply,
      checks.length > 0 && applyAll(commands.length ? "Apply all, with no checks" : "Apply all", false),
      action("Show the diff", { type: "showDrafts" }),
      askForChange(facts),
    ]),
  };
}

function outdatedCard(facts: TaskFacts, changed: string, { path }: Waiting): Card {
  const isUnsaved = facts.unsaved.includes(changed);
  return {
    title: `${literal(changed)} has changed since it was drafted`,
    body: `No draft is applied over your work. This one can be laid over the file ${isUnsaved ? "once that is saved" : "as it is now"}.`,
    primary: isUnsaved ? action("Save all", { type: "saveAll" }) : action("Update the draft", { type: "reuse", path }),
    actions: [{ ...writeAgain(facts, path), label: "Redo the draft" }, dropDraft(path)],
  };
}

export const dropDraft = (path: string): Action => action("Drop the draft", { type: "skip", path });

function sizeOf(proposals: Waiting["proposal"][]): string {
  const sum = (key: "added" | "removed") => proposals.reduce((all, each) => all + each[key], 0);
  const edits = proposals.some(({ edited }) => edited) ? ", with your edits" : "";
  return `${plural(sum("added"), "line")} added, ${sum("removed")} removed${edits}.`;
}
