import type { Question } from "../../controller/live.ts";
import type { Card } from "../protocol.ts";
import { action, stop } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { literal, named, present, script } from "./labels.ts";
import { COPY_TERMS, NETWORK_TERMS, protection } from "./place.ts";
import { spendingCard } from "./spending.ts";

/** The card for something that waits for a click while a step or a trial runs. */
export function questionCard({ task, live, rehearsal }: TaskFacts, question: Question): Card {
  const { kind, title, input } = question;
  if (kind === "spending") return spendingCard(task, question);
  const { place } = live;
  const allow = (label: string, always?: true) =>
    action(label, { type: "answerCall", allowed: true, ...(always && { always }) });
  const deny = (label: string) => action(label, { type: "answerCall", allowed: false });
  if (kind === "copy") {
    return {
      title: `${title}?`,
      body: `${place?.kind === "copy" ? `${place.why}\n` : ""}${protection(place)} You are asked once for this folder.`,
      warnings: [COPY_TERMS],
      code: script(input.split("\n")),
      primary: allow("Agree and rehearse"),
      secondary: deny("Review the drafts without it"),
      actions: [],
    };
  }
  if (kind === "network") {
    return {
      title: `${title}?`,
      body: `The setting taskContract.rehearsal.network is on. A check with the network also gets ${named(input.split("\n"), 5)}, or it could fall back to the wrong database. You are asked once for this folder.`,
      warnings: [NETWORK_TERMS],
      primary: allow("Open both and rehearse"),
      secondary: deny("Rehearse with neither"),
      actions: [stop],
    };
  }
  if (kind === "dependencies") {
    return {
      title: `${title}?`,
      body: `The model asks for ${literal(input)}. This opens \`node_modules\`, \`vendor\` and Python environments in this folder, from now on. Secret files stay closed.`,
      primary: allow("Allow for this project"),
      secondary: deny("Deny"),
      actions: [stop],
    };
  }
  const isConfined = kind === "try" && place?.kind === "sandbox";
  const mayHaveNetwork = isConfined && (place.network || rehearsal?.network);
  const body = isConfined
    ? "It changes nothing, and has no network and no secrets. It can read ignored files and git's history, and the model gets its output."
    : kind === "try"
      ? `It runs in a copy of the project, and the model gets its output. ${protection(place)}`
      : "The model asks for this. It acts outside the file list, and cannot be undone here.";
  return {
    title: `${title}?`,
    body,
    warnings: present([
      kind === "try" &&
        !isConfined &&
        "It has your secret files, variables and network. What it does to a database or to other files is real.",
      mayHaveNetwork && "With the network it still has no secrets, so it may fall back to a default database.",
    ]),
    code: input,
    primary: allow("Allow once"),
    secondary: deny("Deny"),
    actions: present([
      isConfined && allow("Allow all in this task", true),
      mayHaveNetwork && action("Allow once, with the network", { type: "answerCall", allowed: true, network: true }),
      input.length > 200 && action("Read all of it", { type: "showCall" }),
      stop,
    ]),
  };
}
