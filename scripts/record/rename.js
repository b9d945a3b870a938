import { call, checks, edit } from "./replies.js";

const request = "Rename openTasks to pendingTasks";

const replace = [{ find: "openTasks", with: "pendingTasks", wholeWord: true }];

// The contract forgets src/index.js, so that the sidebar has a file to warn of.
const replies = [
  call("submit_contract", {
    goal: "Rename openTasks to pendingTasks.",
    files: ["src/list.js", "test/todo.test.js"].map((path) => ({
      path,
      action: "edit",
      change: "Rename it.",
      replace,
    })),
    checks,
  }),
  edit("Export the new name.", "openTasks", "pendingTasks"),
];

export async function rename({ user, model, camera }) {
  model.script(...replies);
  await user.type(request);
  await user.click("Inspect and propose a contract");
  await user.sees("Review the contract");
  await camera.sidebar("rename-contract");
  await user.click("Approve and draft all");
  await user.sees("is still used in");
  await user.seesDiff();
  await camera.window("rename-warning");
  await user.click("Add src/index.js to the contract");
  await user.sees("Review the amendment");
  await user.click("Approve and draft all");
  await user.sees("3 drafts to review");
  await user.applyAndCommit();
}
