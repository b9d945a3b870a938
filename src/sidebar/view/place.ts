import type { Live } from "../../controller/live.ts";
import { checksOf } from "../../task/progress.ts";
import { openTrial } from "../../task/rehearsal.ts";
import type { Trial } from "../../task/values.ts";
import type { Action } from "../protocol.ts";
import { action, askForCommand, asking, command } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { named, present } from "./labels.ts";

// What the sidebar says of the place where a rehearsal runs: what it protects, what it can reach, and how to change that.

export const COPY_TERMS =
  "In a copy, code that you have not read runs with your rights, secrets and network. What it does to a database or to other files is real.";

export const NETWORK_TERMS =
  "Code that you have not read can then reach your databases, and send the project and its secrets anywhere.";

/** Whether a command can change the real project. */
export function protection(place: Live["place"]): string {
  if (!place) return "The drafts are not written to your project.";
  if (place.kind === "sandbox")
    return place.network ? "It cannot change your project, but it has the network." : "It cannot change your project.";
  return place.guard
    ? `The system refuses any write to your project (${place.guard.name}).`
    : "This system cannot refuse a write to your project, so any change to it is named afterwards.";
}

export function copyProgress({ copying }: Live): string | undefined {
  if (!copying) return undefined;
  const { done, total, isWaiting } = copying;
  if (isWaiting) return "Waiting for another window, which is using the copy.";
  const count = (number: number) => number.toLocaleString("en");
  return total
    ? `Copying the project: ${count(done)} of ${count(total)} files.`
    : "Comparing the project with its copy.";
}

/** The warning about real files that changed while a command ran in a copy. */
export function harmIn({ task, live }: TaskFacts): string | undefined {
  const paths = [...new Set([...(openTrial(task)?.changed ?? []), ...(live.changedInRehearsal ?? [])])];
  if (!paths.length) return undefined;
  return `${named(paths, 5)} changed in your project while a command ran in the copy. If you or another program did not do that, the command did.`;
}

/** What is unusual about the place, for the section on the rehearsal. */
export function aboutPlace({ live }: TaskFacts): { note?: string; actions: Action[] } {
  const { place, mayUseCopy, hasOpened, goal } = live;
  // Agreeing now lets the copy be made while the model drafts.
  const asks = place?.kind === "copy" && !mayUseCopy && goal?.rehearse && !live.questions.length;
  const opened =
    place?.kind === "sandbox" && (place.network ? "the network and your secrets" : place.secrets && "your secrets");
  const notes = [
    place?.kind === "copy" && `It runs in a copy of the project. ${place.why}`,
    asks && COPY_TERMS,
    opened && `In this folder, checks in the sandbox have ${opened}.`,
  ];
  return {
    note: present(notes).join(" ") || undefined,
    actions: present([
      asks && action("Agree, and start copying", { type: "allowRehearsals", what: "copy" }),
      hasOpened && action("Take back what you allowed", { type: "allowRehearsals", what: "nothing" }, "lock"),
    ]),
  };
}

/** The one click that removes a trial's trouble, and what that click allows. */
export function cureFor(
  { task, disk, live }: TaskFacts,
  trial: Trial,
  apply: Action,
): { action: Action; other?: Action; terms?: string } | undefined {
  const run = trial.runs.find(({ trouble }) => trouble);
  const rehearse = (label: string, allow: "network" | "secrets" | "copy-instead", terms: string) =>
    live.place?.kind === "copy" ? undefined : { action: action(label, { type: "rehearse", allow }), terms };
  switch (run?.cure) {
    case "network":
      return rehearse(
        "Open the network and rehearse",
        "network",
        `Opening it gives this folder's checks the network, and with it your secret files and variables. ${NETWORK_TERMS}`,
      );
    case "secrets":
      return rehearse(
        "Give it the secrets and rehearse",
        "secrets",
        "If you give them, this folder's checks have your secret files and variables from now on. They still have no network, and the values are hidden from the model.",
      );
    case "copy":
      return rehearse("Rehearse in a copy", "copy-instead", `This folder would use a copy from now on. ${COPY_TERMS}`);
    case "command": {
      const index = checksOf(task, disk).findIndex((check) => check.command === run.command);
      const edit = { type: "editCheck", index, command: "" } as const;
      return {
        action:
          index < 0
            ? command("Edit the contract", "editContract")
            : asking("Change the command", edit, "command", "The exact command to run", { value: run.command }),
        other: askForCommand(run.command, run.trouble),
      };
    }
    case "apply":
      return { action: apply, terms: "It can run only on your project. You can undo the drafts afterwards." };
    default:
      return undefined;
  }
}
