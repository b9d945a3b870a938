import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { files, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { git } from "../support/target.js";

describe("the main job, by clicks", () => {
  const me = developer();

  it("takes three files from a request to a commit, with a stop at each diff", async () => {
    const onDisk = () => files.map(({ path }) => me.read(path));
    const withWritten = (count) => files.map((file, index) => (index < count ? file.after : file.before));
    const writes = () => me.model.requests.filter(({ marker }) => marker.startsWith("WRITE"));
    writeFileSync(join(me.root, "notes.txt"), "Mine\n");
    git(me.root, "add", "notes.txt");

    await me.run("new");
    await me.type("Request", request);
    await me.click("Inspect and propose a contract");
    await me.sees("Review the contract");

    for (const [index, { path, before, after }] of files.entries()) {
      await me.click(`${index ? "Keep" : "Approve"} and draft ${path}`);
      const proposal = await me.seesDiff(`${basename(path)} (draft)`);
      assert.deepEqual([proposal.original, proposal.modified], [before, after]);
      assert.deepEqual(onDisk(), withWritten(index), "nothing is written before Apply");

      await me.click("Apply only");
      // The editor loads a file that it had open a moment after the write.
      await until("the applied file in its diff", async () => {
        const written = await me.seesDiff(`${basename(path)} (on disk)`);
        return written.original === before && written.modified === after;
      });
      assert.deepEqual(onDisk(), withWritten(index + 1));
      assert.equal(writes().length, index + 1, "one model request for each write, and none before its click");
    }
    for (const [index, { marker, prompts, toolResults }] of writes().entries()) {
      assert.deepEqual([marker, prompts.length, toolResults], [`WRITE ${files[index].path}`, 1, []], "a fresh session");
    }

    await me.click("Keep and run the checks");
    await me.sees("Ready to accept");
    assert.match(await me.window.page.locator(".part.panel").innerText(), /Check/);
    await me.click("Get a second opinion");
    await me.sees(/^Second opinion$/);
    assert.deepEqual(await me.tabs(), []);
    await me.run("showTaskDiff");
    await until("the whole diff", async () => (await me.tabs()).includes("Task Contract: whole diff (3 files)"));
    await me.click("Accept");
    const { id, ...accepted } = await me.when(({ state }) => state === "ACCEPTED");
    assert.deepEqual(accepted, {
      state: "ACCEPTED",
      outcome: "PASS",
      busy: false,
      files: files.map(({ path }) => ({ path, status: "kept" })),
      unresolved: [],
      checks: [
        { text: "npm test", status: "passed", tests: { passed: 5, failed: 0, skipped: 0 } },
        { text: "npm run check", status: "passed" },
      ],
    });

    await me.click("Commit");
    await me.sees("Committed as");
    assert.match(git(me.root, "log", "-1", "--format=%B"), /Task-Id: TODO-DUE-DATE/);
    const committed = git(me.root, "show", "--name-only", "--format=").trim().split("\n");
    assert.deepEqual(committed, files.map(({ path }) => path).sort());
    assert.equal(git(me.root, "status", "--porcelain"), "A  notes.txt\n");

    await me.run("copyRecordJson");
    const { steps } = JSON.parse(await me.window.clipboard());
    assert.equal(new Set(steps.map(({ session }) => session)).size, 5);
  });
});
