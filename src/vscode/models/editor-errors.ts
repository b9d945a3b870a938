import * as vscode from "vscode";
import { messageOf } from "../../errors.ts";

const causes: Record<string, string> = {
  NoPermissions: "Task Contract may not use this model yet. Allow it when the editor asks, or in the Accounts menu.",
  Blocked: "The editor has blocked this model, often because a quota is used up.",
  NotFound: "The editor no longer offers this model.",
};

/** An error of the editor's model as a compatible server would give it, so that the worker treats it like any other. */
export function asServerError(error: unknown): { message: string; code?: number } {
  return { message: inPlainWords(error), code: passingStatus(error) };
}

function inPlainWords(error: unknown): string {
  const said = messageOf(error);
  // The worker knows an overflow by these words, and sends less.
  if (/exceeds? (the )?token limit/i.test(said)) return `The context window is full. ${said}`;
  const cause = error instanceof vscode.LanguageModelError && causes[error.code];
  return cause ? `${cause} ${said}` : said;
}

/** The API has no code for a fault that may pass. These are Copilot's name and words for them. */
function passingStatus(error: unknown): number | undefined {
  if (error instanceof Error && error.name === "ChatRateLimited") return 429;
  const [isServers, status = 500] = /^Server error(?:: (5\d\d))?/.exec(messageOf(error)) ?? [];
  return isServers ? Number(status) : undefined;
}
