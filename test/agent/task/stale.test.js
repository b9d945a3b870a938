import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { git, putFiles } from "../../support/target.js";
import { editOf, useRig } from "../../support/task-rig.js";

const posix = process.platform === "win32" ? describe.skip : describe;

posix("task: a pass is about the files as they are", () => {
  const rig = useRig();
  const files = { "f.txt": "a\n", "lib/other.txt": "o\n" };

  async function written(...commands) {
    const w = await rig.approved({ files, git: true, checks: commands.map((command) => `\`${command}\``) });
    await w.writeAndKeep("b\n");
    return w;
  }

  for (const [command, path] of [
    ["sed -i.bak s/o/O/ lib/other.txt", "lib/other.txt"],
    ["rm lib/other.txt", "lib/other.txt"],
    ["git stash -q && git stash pop -q", "f.txt"],
    ["git merge -q side", "new.txt"],
    ["git stash push -q f.txt && git stash pop -q", "f.txt"],
  ]) {
    it(`is stale after ${command} in its run`, async () => {
      const w = await written(command);
      git(w.root, "checkout", "-b", "side");
      putFiles(w.root, { "new.txt": "n\n" });
      git(w.root, "add", "new.txt");
      git(w.root, "commit", "-m", "Side");
      git(w.root, "checkout", "main");
      await w.act("runChecks");
      assert.deepEqual(w.checks, ["stale"]);
      assert.match(w.screen.next.body, RegExp(`^\`${path}\` changed while`));
    });
  }

  it("counts when the same bytes are written again, in any way", async () => {
    const w = await written(
      "echo b > f.txt; touch f.txt; rm lib/other.txt; echo o > lib/other.txt; sed -i.bak s/x/y/ f.txt",
    );
    assert.equal((await w.act("runChecks")).outcome, "PASS");
  });

  it("leaves a failure a failure", async () => {
    assert.equal((await (await written("echo O > lib/other.txt; exit 1")).act("runChecks")).outcome, "FAIL");
  });

  it("lets a file be marked as a check's output, for that command in every task of the folder", async () => {
    const command = "echo run >> lib/other.txt";
    const w = await written("exit 0", command);
    await w.act("runChecks");
    await w.act("runChecks");
    assert.match(w.screen.next.body, /^`lib\/other.txt` changes each time that `echo run >> lib\/other.txt` runs/);
    assert.equal((await w.click(w.screen.next.primary.label)).outcome, "PASS");
    assert.equal((await w.click("Unmark `lib/other.txt`")).outcome, "READY FOR CHECK");
    await w.click("Mark `lib/other.txt` as its output");
    await w.act("accept");

    const next = await w.restart();
    await next.approve({ checks: [`\`${command}\``, "`echo more >> lib/other.txt`"] });
    await next.writeAndKeep("c\n");
    await next.act("runChecks", { index: 0 });
    assert.equal(next.checks[0], "passed");
    assert.match(
      recordMarkdown(next.task, next.controller.open.disk),
      /changed `lib\/other.txt`, which the developer marked as its output/,
    );
    await next.save({ "lib/other.txt": "mine\n" });
    await next.act("runChecks", { index: 1 });
    assert.deepEqual(next.checks, ["stale", "stale"]);
  });

  for (const flag of ["--assume-unchanged", "--skip-worktree"]) {
    for (const when of ["before", "after"]) {
      it(`is stale when a file changes that got ${flag} ${when} the run`, async () => {
        const w = await written("exit 0");
        if (when === "before") await w.git("update-index", flag, "lib/other.txt");
        await w.act("runChecks");
        await w.git("update-index", flag, "lib/other.txt");
        const after = (changes) => w.save(changes).then(() => w.checks[0]);
        assert.equal(await after({}), "passed");
        assert.equal(await after({ "lib/other.txt": "broken\n" }), "stale");
        assert.equal(await after({ "lib/other.txt": "o\n" }), "passed");
        rmSync(w.at("lib/other.txt"));
        assert.equal(await after({}), "stale");
      });
    }
  }

  it("calls a rehearsal stale while a draft holds unsaved typing", async () => {
    const w = await rig.project({ files, git: true, rehearsal: { mode: "copy" } });
    await w.agree([editOf("f.txt")], { checks: [{ command: "exit 0" }] });
    await w.draft("b\n");
    await w.act("allowRehearsals", { what: "copy" });
    await w.act("rehearse");
    const after = async (text) => {
      w.editor.proposal = text;
      await w.controller.look();
      return w.summary.rehearsal.status;
    };
    assert.equal(await after("typed\n"), "stale");
    assert.match(JSON.stringify(w.screen.next), /`f.txt` changed after the rehearsal/);
    assert.equal(await after("b\n"), "passed");
    await after("typed\n");
    assert.equal((await w.act("rehearse")).rehearsal.status, "passed");
  });
});
