import type { Live } from "../../controller/live.ts";
import type { Card } from "../protocol.ts";
import { action, stop } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { literal, present, script } from "./labels.ts";

/** The card for something that waits for a click while a step or a trial runs. */
export function questionCard({ live }: TaskFacts, { kind, title, input }: NonNullable<Live["call"]>): Card {
  const { place } = live;
  const allow = (label: string, always?: true) =>
    action(label, { type: "answerCall", allowed: true, ...(always && { always }) });
  const deny = (label: string) => action(label, { type: "answerCall", allowed: false });
  const unconfined =
    "A copy confines nothing. Code that you have not read runs with your rights, and can change the installed dependencies.";
  if (kind === "copy") {
    return {
      title: `${title}?`,
      body: `${place?.kind === "copy" ? `${place.why}\n` : ""}You are asked once for this folder.`,
      warnings: [unconfined],
      code: script(input.split("\n")),
      primary: allow("Agree and rehearse"),
      actions: [deny("Review the drafts without it")],
    };
  }
  if (kind === "dependencies") {
    return {
      title: `${title}?`,
      body: `The model asks for ${literal(input)}. This opens \`node_modules\`, \`vendor\` and Python environments in this folder, from now on. Secret files stay closed.`,
      primary: allow("Allow for this project"),
      actions: [deny("Deny"), stop],
    };
  }
  const isConfined = kind === "try" && place?.kind === "sandbox";
  const body = isConfined
    ? `It changes nothing${place.network ? ", but the network is open" : " and has no network"}. It can read ignored files and git's history, and the model gets its output.`
    : kind === "try"
      ? "It runs in a copy of the project, and the model gets its output."
      : "The model asks for this. It acts outside the file list, and cannot be undone here.";
  return {
    title: `${title}?`,
    body,
    warnings: present([
      kind === "try" && !isConfined && "A copy confines nothing. The command can read and change whatever you can.",
    ]),
    code: input,
    primary: allow("Allow once"),
    actions: present([
      isConfined && allow("Allow all in this task", true),
      deny("Deny"),
      input.length > 200 && action("Read all of it", { type: "showCall" }),
      stop,
    ]),
  };
}
