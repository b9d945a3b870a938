import { fieldValue } from "../contract/revision.ts";
import { isTestPath } from "../text/tests.ts";
import { waitingDrafts } from "./drafts.ts";
import { committedPaths, lastApproved, type Task, titleOf } from "./state.ts";

const CONVENTIONAL = /^(?:feat|fix|docs|test|refactor|chore|build|ci|perf|style|revert)(?:\(.*?\))?!?: /;

/** For a commit that is given no message. */
export const plainMessage = (task: Task) =>
  task.commitMessage ?? withTrailer(titleOf(task).replace(/\.$/, ""), taskIdOf(task) || task.id);

/** The message to offer, in the form that most of the repository's recent `subjects` have. */
export function offeredMessage(task: Task, subjects: string[] = []): string {
  const mostly = (pattern: RegExp, all = subjects) => all.filter((each) => pattern.test(each)).length * 2 > all.length;
  const descriptions = subjects.map((subject) => subject.replace(CONVENTIONAL, ""));
  // A word with further capitals, digits or a dot is a name.
  const title = titleOf(task)
    .replace(/\.$/, "")
    .replace(/^\p{L}(?=\p{Ll}* )/u, (first) =>
      mostly(/^\p{Ll}/u, descriptions) ? first.toLowerCase() : first.toUpperCase(),
    );
  const subject = `${mostly(CONVENTIONAL) ? `${typeOf(task)}: ` : ""}${title}${mostly(/\.$/) ? "." : ""}`;
  return task.commitMessage ?? withTrailer(subject, taskIdOf(task));
}

/** Git reads a line as a trailer only if its name has no space. */
const withTrailer = (subject: string, id?: string) => (id ? `${subject}\n\nTask-Id: ${id}` : subject);

const taskIdOf = (task: Task) => fieldValue(lastApproved(task), "Task ID")?.split("\n", 1)[0];

function typeOf(task: Task): string {
  // The message can be offered before the drafts are written.
  const paths = [...committedPaths(task), ...waitingDrafts(task).map(({ path }) => path)];
  const allAre = (kind: RegExp) => paths.every((path) => kind.test(path));
  if (allAre(/\.(?:md|rst|txt)$/i)) return "docs";
  if (paths.every(isTestPath)) return "test";
  if (/^(?:rename|move|extract|refactor|simplify)\b/i.test(titleOf(task))) return "refactor";
  return /\b(?:fix|bug|correct|prevent|crash)/i.test(`${titleOf(task)} ${task.request}`) ? "fix" : "feat";
}
