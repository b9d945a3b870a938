import {
  earlierChange,
  failedCommand,
  filesToWrite,
  hasDrafts,
  isForAll,
  isNeedless,
  lastDraft,
  nextFile,
} from "../../task/drafts.ts";
import { fileStatus } from "../../task/progress.ts";
import { fileState, inForce, underReview } from "../../task/state.ts";
import { clipped } from "../../text/cutting.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Card } from "../protocol.ts";
import { action, askAbout, askForChange, draftAgain, earlierDraft, undoLastBatch } from "./buttons.ts";
import { checksToFollow, mayDraft, routeOf, type TaskFacts, undismissed } from "./facts.ts";
import { literal, named, present, script } from "./labels.ts";
import { rehearsalOffer, rehearse } from "./next-rehearse.ts";

export const writeLabel = (facts: TaskFacts, path: string) =>
  `${routeOf(facts) === "manual" ? "copy the step for" : "draft"} ${literal(path)}`;

export const unsavedWarning = ({ unsaved }: Pick<TaskFacts, "unsaved">) =>
  unsaved.length ? `Unsaved in the editor, so the model and the checks will not see it: ${named(unsaved)}.` : undefined;

/** What a check or a review of the project would be misled by. */
export function projectWarnings(facts: TaskFacts): string[] {
  const { length } = undismissed(facts);
  return present([length > 0 && `${plural(length, "file")} changed outside the contract.`, unsavedWarning(facts)]);
}

export function writeCard(facts: TaskFacts, path: string): Card {
  const { task, model } = facts;
  const route = routeOf(facts);
  // While drafting, other files' steps may have followed this one's.
  const last = (isNeedless(task, path) ? task.steps : task.steps.slice(-1)).findLast((step) => step.path === path);
  const again = last !== undefined;
  const label = writeLabel(facts, path);
  const said = again && last.end === "answered" && last.text?.trim();
  const other = route === "manual" ? model && "session" : "manual";
  const skip = action(fileState(task, path).writes.length ? "Leave as it is" : "Skip", { type: "skip", path });
  const change = askForChange(facts);
  if (again && last.needless) {
    return {
      title: `The model finds nothing to change in ${literal(path)}`,
      body: said ? clipped(said, 600) : undefined,
      primary: skip,
      secondary: change,
      actions: [draftAgain(facts, path)],
    };
  }
  const write = action(`${label.charAt(0).toUpperCase()}${label.slice(1)}${again ? " again" : ""}`, {
    type: "authorize",
    route,
  });
  const all = mayDraft(facts) && filesToWrite(task).length > 1 && action("Draft all", { type: "draftAll" });
  const undone = filesToWrite(task).filter(
    (each) => fileState(task, each).undone && earlierChange(task, facts.disk, each),
  );
  const isSeveral = undone.length > 1 && mayDraft(facts);
  const bringBack =
    undone.length > 0 &&
    action(`Bring back the ${isSeveral ? "drafts" : "draft"}`, {
      type: "reuse",
      path: isSeveral ? undefined : undone[0],
    });
  const offer = rehearsalOffer(facts);
  const rehearsal = offer && rehearse(facts);
  const wereTogether = undone.flatMap((each) => lastDraft(task, each) ?? []).some(isForAll);
  const isAllFirst = facts.habits?.draftAll || task.lastGoal === "draftAll" || wereTogether;
  // What was stopped or failed is offered again.
  const primary = (task.lastGoal === "rehearse" && !undone.length && rehearsal) || (isAllFirst && all) || write;
  return {
    title: again ? "Ready for another attempt" : "Ready for the next file",
    body: present([
      said
        ? `The model said: ${clipped(said, 600)}`
        : route === "manual"
          ? "The step goes to the clipboard, for a new task in Cline's own extension."
          : "The model drafts a change. No file changes until you apply it.",
      offer?.body,
    ]).join("\n"),
    code: offer?.code,
    warnings: present([unsavedWarning(facts)]),
    primary,
    secondary: bringBack || change,
    actions: present([
      write,
      all,
      rehearsal,
      ...earlierDraft(facts, path),
      skip,
      other &&
        action(other === "manual" ? "Copy for Cline's extension" : "Draft it here", {
          type: "authorize",
          route: other,
        }),
    ]),
  };
}

export function goneCard(facts: TaskFacts, path: string): Card {
  return {
    title: `The change to ${literal(path)} is gone`,
    body: "The file no longer holds it, as after a checkout or a stash. If that comes back, the task goes on by itself.",
    primary: action("Bring back the draft", { type: "reuse", path }),
    secondary: action("Leave as it is", { type: "skip", path }),
    actions: [draftAgain(facts, path)],
  };
}

export function reviewCard(facts: TaskFacts): Card {
  const { task, disk, live } = facts;
  const path = underReview(task) ?? "";
  if (disk.gone.includes(path) && fileState(task, path).status === "written" && inForce(task))
    return goneCard(facts, path);
  const keep = action("Keep", { type: "keep" });
  const changed = fileStatus(task, disk, path) === "changed";
  const edited = changed && fileState(task, path).status === "written";
  const commands = checksToFollow(facts);
  const { run } = lastDraft(task, path) ?? {};
  const next = nextFile(task);
  const thenCheck = next === undefined && commands.length > 0 && !hasDrafts(task);
  const onward: Action | undefined =
    next !== undefined
      ? action(`Keep and ${writeLabel(facts, next)}`, { type: "authorize", route: routeOf(facts) })
      : thenCheck
        ? action("Keep and run the checks", { type: "keep", goal: "check" })
        : undefined;
  const again = inForce(task)?.files.includes(path) ? askAbout(facts, path) : undefined;
  // Only the developer can tell whether a file that someone else wrote holds the planned change.
  const isForeign = fileState(task, path).writes.at(-1)?.by === "outside";
  const hasFailed = failedCommand(task)?.path === path;
  const fix = hasFailed && routeOf(facts) === "session" && action("Fix", { type: "fix" });
  const diff = action(isForeign ? "Review the change" : "Show the diff", { type: "showFile", path });
  const primary = fix || (isForeign && diff) || (inForce(task) && onward) || keep;
  const isChecking = primary.send.type === "keep" && primary.send.goal === "check";
  return {
    title: `${changed ? "Changed" : disk.files.get(path) === null ? "Deleted" : "Applied"}: ${literal(path)}`,
    body: `${edited ? "It was edited after it was applied. " : ""}The diff shows the file as it is on disk.${isChecking ? " The checks come next:" : ""}`,
    code: isChecking ? script(commands) : undefined,
    warnings: present([
      hasFailed && "Its command failed, so the file may be incomplete.",
      live.problems.length > 0 && `${plural(live.problems.length, "new problem")} in the Problems view.`,
      !!run?.others.length && `The command also changed ${named(run.others, 8)}.`,
      ...projectWarnings(facts),
    ]),
    primary,
    secondary: isForeign ? keep : again,
    actions: present([
      keep,
      again,
      ...(again && isForeign ? earlierDraft(facts, path) : []),
      diff,
      action("Undo", { type: "undo", path }),
      task.lastBatch.some((each) => each !== path) && task.lastBatch.includes(path) && undoLastBatch(facts),
    ]),
  };
}
