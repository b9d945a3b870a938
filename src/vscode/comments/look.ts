import * as vscode from "vscode";
import { isBusy } from "../../task/jobs.ts";
import type { Task, Thread } from "../../task/state.ts";

type Comment = Thread["comments"][number];

const authors: Record<Comment["by"], string> = {
  developer: "You",
  review: "Second opinion",
  step: "The model asks for a change",
  model: "The model",
};

const labels = {
  pending: "Not sent yet",
  sent: "Sent, waiting for the answer",
  unanswered: "No answer came. Send it again",
  answered: "Answered",
  finding: "Finding",
};

/** `state` is what the menus of package.json go by. */
export function statusOf(task: Task, { comments, isSent }: Thread) {
  const by = comments.at(-1)?.by;
  const waiting = !isSent ? "pending" : isBusy(task) ? "sent" : "unanswered";
  const state: keyof typeof labels = by === "model" ? "answered" : by === "review" ? "finding" : waiting;
  return { state, label: labels[state] };
}

export const commentOf = ({ by, text }: Comment): vscode.Comment => ({
  author: { name: authors[by] },
  body: quietBody(text),
  mode: vscode.CommentMode.Preview,
});

/**
 * Plain text, which does not open the Comments panel. By default the editor opens that for the first comment that it
 * knows as a string or as Markdown, and only a setting for all extensions stops it. With a flag that is no boolean, it
 * knows this as neither, and still draws it. If an editor becomes stricter, the panel opens once.
 */
function quietBody(text: string): vscode.MarkdownString {
  const escaped = text
    .replace(/[!-/:-@[-`{-~]/g, "\\$&")
    .replace(/^[ \t]+/gm, (indent) => "&nbsp;".repeat(indent.length))
    .replace(/\r\n?|\n/g, "  \n");
  return Object.defineProperty(new vscode.MarkdownString(escaped), "supportThemeIcons", { value: 0 });
}
