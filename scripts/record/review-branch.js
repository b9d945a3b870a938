import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../test/support/target.js";
import { call, checks, edit } from "./replies.js";

const request = "Review this branch";

const careless = `  const index = list.findIndex((task) => task.id === id);
  list.splice(index, 1);
  return list;`;

const careful = `  if (!list.some((task) => task.id === id)) {
    throw new Error(\`No task has the id \${id}.\`);
  }
  return list.filter((task) => task.id !== id);`;

const replies = [
  call("read_git", { view: "diff", ref: "main" }),
  `The branch adds \`removeTask\`. I found two problems.

1. src/list.js:20 gives -1 for an unknown id, so the last task is removed. \`completeTask\` throws in that case.
2. src/list.js:21 changes the caller's list. The README promises that no function changes its input.`,
  call("submit_contract", {
    goal: "Make removeTask refuse an unknown id and leave its input alone.",
    files: [{ path: "src/list.js", action: "edit", change: "Throw for an unknown id, and return a new list." }],
    checks,
  }),
  edit("Throw for an unknown id, and return a new list.", careless, careful),
];

export async function reviewBranch({ user, model, camera }) {
  git(user.root, "checkout", "-qb", "remove-task");
  appendFileSync(join(user.root, "src/list.js"), `\nexport function removeTask(list, id) {\n${careless}\n}\n`);
  git(user.root, "commit", "-qam", "Add removeTask");
  await user.refreshGit();

  model.script(...replies);
  await user.type(request);
  await user.click("Inspect and propose a contract");
  await user.sees("I found two problems");
  assert.match(JSON.stringify(model.requests[1].toolResults), /\+export function removeTask/);
  await user.open("src/list.js");
  await camera.window("review-findings");
  await user.click("Address these");
  await user.click("Approve and rehearse");
  await user.seesRehearsed("1 draft");
  await camera.window("review-diff");
  await user.applyAndCommit();
}
