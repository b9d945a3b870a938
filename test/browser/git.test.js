import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { basename, join } from "node:path";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { git, makeProject, putFiles } from "../support/target.js";
import { contract, edit, proposal } from "../support/task-rig.js";

describe("pointing at git", () => {
  const me = developer();
  const box = async () => (await me.window.sidebar()).getByLabel("Request", { exact: true });
  const seesChip = async (name) => (await me.button(`Remove ${name}`)).waitFor();

  /** Types `@query`, and gives the row with this text. */
  async function offer(query, text) {
    await (await box()).pressSequentially(` @${query}`);
    const row = (await me.window.sidebar()).getByRole("listbox").getByRole("option").filter({ hasText: text });
    await until(`the completion ${text}`, () => row.isVisible());
    return row;
  }
  const mention = async (query, text) => (await offer(query, text)).click();

  it("attaches the uncommitted work, the branch and a commit, without a secret file", async () => {
    git(me.root, "checkout", "-qb", "totals");
    putFiles(me.root, { "src/total.js": "export const total = Math.round;\n" });
    git(me.root, "add", "-A");
    git(me.root, "commit", "-qm", "Round the totals before they are shown");
    const hash = git(me.root, "rev-parse", "HEAD").slice(0, 8);

    await me.type("Request", "Review");
    await mention("unc", "Uncommitted changes");
    await me.sees("There are no uncommitted changes.");
    putFiles(me.root, { "src/draft.js": "export const draft = 1;\n", "secrets.json": "CANARY\n" });
    await me.type("Request", "Review");
    const branch = await offer("", "This branch");
    if (process.env.TASK_CONTRACT_ALL_LOOKS) await me.window.screenshot("git-offers");
    assert.deepEqual(await me.window.axe(), []);
    await branch.click();
    await seesChip("This branch");
    await mention("unc", "Uncommitted changes");
    await seesChip("Uncommitted changes");
    await mention(hash.slice(0, 5), "Round the totals");
    await me.click(`Remove ${hash}`);
    assert.doesNotMatch(await (await box()).inputValue(), new RegExp(hash));
    await mention("tota", "Round the totals");
    await seesChip(hash);

    me.model.script("It looks right.");
    await me.click("Inspect and propose a contract");
    await me.sees("It looks right.");
    const [{ system, body }] = me.model.requests;
    const [, ofBranch, uncommitted, ofCommit] = system.split(/^# The developer points at /m);
    assert.match(ofBranch, /^This branch[\s\S]*1 commit ahead[\s\S]*Round the totals[\s\S]*\+export const total/);
    assert.match(uncommitted, /^Uncommitted changes[\s\S]*\+export const draft/);
    assert.match(ofCommit, new RegExp(`Commit ${hash}[\\s\\S]*\\+export const total`));
    assert.doesNotMatch(JSON.stringify(body), /CANARY/);
  });

  it("asks before it commits the developer's own line, and leaves out one that it can", async () => {
    await me.reset();
    putFiles(me.root, { "a.txt": "one\ntwo\nthree\n", "b.txt": "one\n" });
    git(me.root, "add", "-A");
    git(me.root, "commit", "-qm", "Add two files");
    putFiles(me.root, { "a.txt": "one\ntwo\nthree\nmine\n", "b.txt": "one mine\n" });
    me.model.script(...Array.from({ length: 2 }, () => proposal(edit("one", "task"))));
    await me.approve(contract({ modify: ["a.txt", "b.txt"], checks: ["`exit 0`"] }));
    await me.run("draftAll");
    await me.when(({ files, busy }) => !busy && files.every(({ status }) => status === "proposed"));
    await me.run("applyAll");
    await me.run("runChecks");
    await me.when(({ outcome, busy }) => !busy && outcome === "PASS");
    await me.run("accept");
    await me.sees("The checks passed with work that the commit leaves out");
    if (process.env.TASK_CONTRACT_ALL_LOOKS) await me.window.screenshot("commit-own-work");
    await me.click("Commit");
    await me.sees("Commit your own changes too?");
    if (process.env.TASK_CONTRACT_ALL_LOOKS) await me.window.screenshot("commit-asks");
    assert.deepEqual(await me.window.axe(), []);
    await me.click("Include my changes in b.txt");
    await me.click("Commit");
    await me.sees("Committed as");
    assert.equal(git(me.root, "show", "HEAD:a.txt", "HEAD:b.txt"), "task\ntwo\nthree\ntask mine\n");
    assert.equal(git(me.root, "status", "--porcelain"), " M a.txt\n");
  });

  it("names the folder when several are open", async () => {
    const [one, other] = [makeProject(), makeProject()];
    putFiles(other, { "a.js": "a\n" });
    const folders = JSON.stringify({ folders: [{ path: one }, { path: other }] });
    const home = makeProject({ "both.code-workspace": folders }, { git: false });
    const file = join(home, "both.code-workspace");
    // code-server can lose a workspace's folders at the start, and looks again only when the file changes.
    // When it finds them it restarts the extension host, so the window is opened afresh.
    await until("both folders", async () => {
      me.window = await editor.open(file);
      if ((await me.window.evaluate((vscode) => vscode.workspace.workspaceFolders?.length)) === 2) return true;
      appendFileSync(file, "\n");
      await me.window.page.waitForTimeout(2000);
    });
    await mention("uncommitted", basename(other));
    await seesChip(`Uncommitted changes in ${basename(other)}/`);
  });
});
