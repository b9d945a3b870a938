import assert from "node:assert/strict";
import { addTest, call, checks, edit } from "./replies.js";

const request = "Some tasks take two lines in the list. I think their titles were pasted.";

const command = String.raw`node -e "import('./src/index.js').then((todo) => console.log(todo.formatList(todo.addTask([], 'Buy\nstamps'))))"`;

const replies = [
  call("try_command", { command }),
  call("submit_contract", {
    goal: "Keep every task on one line.",
    findings: "I ran it: a title with a line break is listed on two lines. `createTask` trims only its ends.",
    files: [
      { path: "src/task.js", action: "edit", change: "Turn each run of white space in a title into one space." },
      { path: "test/todo.test.js", action: "edit", change: "Test a title with a line break." },
    ],
    checks,
  }),
  edit(
    "Collapse white space in a title.",
    "title: title.trim(),",
    String.raw`title: title.trim().replace(/\s+/g, " "),`,
  ),
  addTest(
    "Test a title with a line break.",
    String.raw`test("a pasted title stays on one line", () => {
  assert.equal(formatList(addTask([], "Buy\nstamps")), "[ ] 1. Buy stamps");
});`,
  ),
];

export async function fixBug({ user, model, camera }) {
  model.script(...replies);
  await user.type(request);
  await user.click("Inspect and propose a contract");
  await user.sees(/^Try this in/);
  await camera.sidebar("bug-command");
  await user.click("Allow once");
  await user.sees("Review the contract");
  assert.match(JSON.stringify(model.requests[1].toolResults), /1\. Buy\\+nstamps/);
  await user.click("Approve and rehearse");
  await user.seesRehearsed("2 drafts");
  await camera.window("bug-diff");
  await user.applyAndCommit();
  await camera.sidebar("bug-committed");
}
