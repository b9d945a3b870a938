import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { hasEndedAttempt } from "../../../src/workspace/git/attempt.ts";
import { recoverCommit } from "../../../src/workspace/git/commit.ts";
import { findCommit } from "../../../src/workspace/git/found.ts";
import { leftOutOf } from "../../../src/workspace/git/plan.ts";
import { git, hook, makeProject, putFiles } from "../../support/target.js";
import { installHusky, lintStaged, taskIn } from "../../support/task-change.js";

const F = "f.txt";
const START = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
const TASK = ["four", "task"];
const STAGED = ["one\n", "staged\none\n"];
const MINE = ["seven\n", "seven\nmine\n"];
const text = (...edits) => edits.reduce((all, edit) => all.replace(...edit), START);
const read = (root, path = F) => readFileSync(join(root, path), "utf8");
const edit = (root, change, path = F) => putFiles(root, { [path]: read(root, path).replace(...change) });
/** The file in HEAD, in the index and on disk. */
const versions = (root, path = F) => [
  git(root, "show", `HEAD:${path}`),
  git(root, "show", `:${path}`),
  read(root, path),
];
const commits = (root) => Number(git(root, "rev-list", "--count", "HEAD"));
const COMMITTED = [text(TASK), text(TASK, STAGED), text(TASK, STAGED, MINE)];
const UNTOUCHED = [START, text(STAGED), text(TASK, STAGED, MINE)];

/** The developer has one staged line and one unstaged line in the file. */
function mixed(files) {
  const root = makeProject({ [F]: START, other: "a\n", ...files });
  edit(root, STAGED);
  git(root, "add", F);
  edit(root, MINE);
  return taskIn(root);
}

describe("a commit beside the developer's own work", () => {
  it("takes only the task's line, and leaves staged and unstaged lines as they were", async () => {
    const task = mixed().write(F, TASK);
    const objects = git(task.root, "count-objects");
    assert.deepEqual(await leftOutOf(task, true), [{ path: F }]);
    assert.equal(git(task.root, "count-objects"), objects);
    assert.deepEqual((await task.commit()).ownWork, [F]);
    assert.deepEqual(versions(task.root), COMMITTED);
  });

  it("leaves out lines from between and after the writes, and a change of mode", async () => {
    const task = taskIn(makeProject({ [F]: START })).write(F, TASK);
    edit(task.root, STAGED);
    task.write(F, ["task", "again"]).write("new", "a\nb\n");
    edit(task.root, MINE);
    edit(task.root, ["a\n", "a\nmine\n"], "new");
    chmodSync(join(task.root, F), 0o755);
    await task.commit();
    const again = ["four", "again"];
    assert.deepEqual(versions(task.root), [text(again), text(again), text(again, STAGED, MINE)]);
    assert.deepEqual(versions(task.root, "new"), ["a\nb\n", "a\nb\n", "a\nmine\nb\n"]);
    assert.match(git(task.root, "ls-tree", "HEAD", F), /^100644/);
  });

  it("separates lines that are neighbours", async () => {
    const task = taskIn(makeProject({ [F]: "a\nb\n" }));
    putFiles(task.root, { [F]: "mine\na\nB\n" });
    await task.write(F, "mine\nA\nB\ntask\n").commit();
    assert.equal(git(task.root, "show", `HEAD:${F}`), "A\nb\ntask\n");
  });

  it("carries staged and unstaged lines through a move", async () => {
    const task = mixed().move(F, "moved", TASK);
    await task.commit();
    assert.deepEqual([versions(task.root, "moved"), git(task.root, "status", "-s")], [COMMITTED, "MM moved\n"]);
  });

  it("carries them through a swap", async () => {
    const task = mixed();
    const [ofFile, ofOther] = [task.from(F), task.from("other")];
    await task
      .write("other", text(TASK, STAGED, MINE), ofFile)
      .write(F, "a\n", ofOther)
      .commit();
    assert.deepEqual([versions(task.root, "other"), git(task.root, "status", "-s")], [COMMITTED, "MM other\n"]);
    assert.equal(git(task.root, "show", `HEAD:${F}`), "a\n");
  });

  it("keeps all staged that the developer staged after the write", async () => {
    const task = mixed().move(F, "moved", TASK);
    git(task.root, "add", "-A");
    await task.commit();
    assert.deepEqual(versions(task.root, "moved"), [text(TASK), COMMITTED[2], COMMITTED[2]]);
    assert.equal(git(task.root, "status", "-s"), "M  moved\n");
  });

  for (const whole of [[], [F]]) {
    it(`keeps content that is only in the index, with ${whole.length} files taken whole`, async () => {
      const task = Object.assign(mixed(), { whole });
      putFiles(task.root, { [F]: START });
      await task.write(F, TASK).commit();
      assert.deepEqual(versions(task.root), [text(TASK), text(TASK, STAGED), text(TASK)]);
    });
  }

  it("keeps what was staged in a file that the task deletes", async () => {
    const task = mixed().write(F, null);
    await task.commit();
    assert.deepEqual([git(task.root, "status", "-s"), git(task.root, "show", `:${F}`)], [`AD ${F}\n`, text(STAGED)]);
  });

  const crlf = (lines) => lines.replaceAll("\n", "\r\n");
  const upper = (lines) => lines.toUpperCase();
  const same = (lines) => lines;
  for (const [name, settings, onDisk, inGit] of [
    ["autocrlf", { "core.autocrlf": "true" }, crlf, same],
    ["autocrlf over stored CRLF", { "core.autocrlf": "true" }, crlf, crlf],
    ["a filter", { "filter.up.clean": "tr a-z A-Z", "filter.up.smudge": "tr A-Z a-z" }, same, upper],
  ]) {
    it(`compares in git's form, under ${name}`, async () => {
      const root = makeProject({ [F]: inGit(START), ".gitattributes": "*.txt filter=up\n" });
      for (const setting of Object.entries(settings)) git(root, "config", ...setting);
      putFiles(root, { [F]: onDisk(text(MINE)) });
      await taskIn(root).write(F, TASK).commit();
      assert.deepEqual(versions(root), [inGit(text(TASK)), inGit(text(TASK)), onDisk(text(TASK, MINE))]);
    });
  }

  it("runs no filter for a look", async () => {
    const task = mixed({ ".gitattributes": "*.txt filter=x\n" }).write(F, TASK);
    git(task.root, "config", "filter.x.clean", "touch .git/ran; cat");
    assert.deepEqual([await leftOutOf(task, false), existsSync(join(task.root, ".git/ran"))], [[], false]);
  });

  for (const [name, why, arrange] of [
    ["changes the developer's line", "same lines", (task) => task.write(F, ["mine", "task"])],
    ["moves the developer's line", "same lines", (task) => task.write(F, text(STAGED, ["four", "mine\nfour"]))],
    ["has its line rewritten", "same lines", (task) => edit(task.write(F, TASK).root, ["task", "better"])],
    [
      "has a deletion taken back",
      "same lines",
      (task) => putFiles(task.write(F, ["four\n", ""]).root, { [F]: text(MINE) }),
    ],
    [
      "changes a line that is staged otherwise",
      "staged",
      (task) => {
        putFiles(task.root, { [F]: text(["four", "staged"]) });
        git(task.root, "add", F);
        putFiles(task.root, { [F]: START });
        task.write(F, TASK);
      },
    ],
    [
      "edits an untracked file",
      "untracked",
      (task) => {
        git(task.root, "rm", "-qf", "--cached", F);
        git(task.root, "commit", "--amend", "-m", "Start");
        task.write(F, TASK);
      },
    ],
  ]) {
    it(`asks when the task ${name}, and takes the whole file if told to`, async () => {
      const task = mixed();
      arrange(task);
      const index = git(task.root, "ls-files", "-s");
      assert.deepEqual(await leftOutOf(task, true), [{ path: F, ask: why }]);
      assert.deepEqual(await task.commit(), { asks: [{ path: F, why }] });
      assert.deepEqual([commits(task.root), git(task.root, "ls-files", "-s")], [1, index]);
      await Object.assign(task, { whole: [F] }).commit();
      const [head, staged, disk] = versions(task.root);
      assert.equal(head, disk);
      if (why === "staged") assert.match(staged, /staged/);
    });
  }

  for (const flag of ["skip-worktree", "assume-unchanged"]) {
    it(`names ${flag}`, async () => {
      const task = taskIn(makeProject({ [F]: START }));
      git(task.root, "update-index", `--${flag}`, F);
      assert.deepEqual(await leftOutOf(task.write(F, TASK), true), [{ path: F, flag }]);
      await assert.rejects(task.commit(), new RegExp(`f.txt is marked ${flag}`));
    });
  }

  it("finds a commit from a terminal that holds only the task's line", async () => {
    const task = taskIn(makeProject({ [F]: START })).write(F, TASK);
    const base = git(task.root, "rev-parse", "HEAD").trim();
    git(task.root, "commit", "-am", "By hand");
    edit(task.root, MINE);
    assert.deepEqual((await findCommit(task, "key", base)).ownWork, [F]);
    assert.equal(await findCommit(task.write(F, ["two", "2"]), "key", base), undefined);
  });
});

describe("a commit beside the developer's own work, with hooks", function () {
  this.timeout(90_000);
  const WAIT = "touch .git/started; until test -e .git/go; do sleep 0.02; done";
  const STASH = "git stash -q --keep-index --include-untracked";
  async function until(isSo) {
    while (!(await isSo())) await setTimeout(10);
  }
  const started = (root) => until(() => existsSync(join(root, ".git/started")));
  const leftovers = (root) => readdirSync(join(root, ".git")).filter((name) => name.includes("task-contract"));
  const FORMAT = 'fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("task", "Task"));';

  function withLintStaged(script) {
    const task = mixed(lintStaged(script)).write(F, TASK);
    installHusky(task.root);
    return task;
  }

  async function stopped(task) {
    const stop = new AbortController();
    const committing = task.commit(stop.signal);
    await started(task.root);
    stop.abort();
    return committing;
  }

  it("keeps what lint-staged formats, and none of the developer's lines", async () => {
    const task = withLintStaged(FORMAT);
    assert.deepEqual((await task.commit()).differences, [{ path: F, kind: "changed by a hook" }]);
    assert.deepEqual(
      versions(task.root),
      COMMITTED.map((each) => each.replace("task", "Task")),
    );
    assert.deepEqual([git(task.root, "stash", "list"), leftovers(task.root)], ["", []]);
  });

  it("puts back the lines that lint-staged had hidden when it was stopped", async () => {
    const task = withLintStaged(`${FORMAT} fs.writeFileSync(".git/started", ""); setInterval(() => {}, 1000);`);
    await assert.rejects(stopped(task), /Nothing was committed/);
    assert.deepEqual(versions(task.root), UNTOUCHED.with(2, UNTOUCHED[2].replace("task", "Task")));
  });

  it("puts back all that a stopped hook had stashed", async () => {
    const task = mixed().write(F, TASK);
    putFiles(task.root, { other: "mine\n", untracked: "mine\n" });
    hook(task.root, "pre-commit", `${STASH}; ${WAIT}`);
    await assert.rejects(stopped(task), /Nothing was committed/);
    assert.deepEqual(versions(task.root), UNTOUCHED);
    assert.deepEqual([read(task.root, "other"), read(task.root, "untracked")], ["mine\n", "mine\n"]);
  });

  it("says where the developer's version is if it cannot be put back", async () => {
    const task = mixed().write(F, TASK);
    edit(task.root, ["two", "my two"]);
    const before = read(task.root);
    hook(task.root, "pre-commit", `echo rewritten > ${F}; ${WAIT}`);
    const { message } = await stopped(task).catch((error) => error);
    assert.equal(read(/Your version is in (.*)/.exec(message)[1]), before);
  });

  it("leaves no conflict from a hook that stashes a line next to the task's", async () => {
    const task = taskIn(makeProject({ [F]: START }));
    edit(task.root, ["five", "mine"]);
    hook(task.root, "pre-commit", `${STASH}; git stash pop -q; git read-tree $(git rev-parse stash^2:)`);
    await task.write(F, TASK).commit();
    assert.deepEqual(versions(task.root), [text(TASK), text(TASK), text(TASK, ["five", "mine"])]);
  });

  it("takes the commit back when a hook adds the developer's lines, and keeps it once they agree", async () => {
    const task = mixed().write(F, TASK);
    putFiles(task.root, { other: "mine\n" });
    hook(task.root, "pre-commit", "git add -u");
    assert.deepEqual(
      (await task.commit()).asks,
      [F, "other"].map((path) => ({ path, why: "hook" })),
    );
    assert.deepEqual([versions(task.root), commits(task.root)], [UNTOUCHED, 1]);
    await Object.assign(task, { whole: [F, "other"] }).commit();
    assert.deepEqual([git(task.root, "status", "-s"), commits(task.root)], ["", 2]);
  });

  it("knows the developer's lines after a hook has reformatted them", async () => {
    const task = mixed().write(F, TASK);
    hook(task.root, "pre-commit", `sed 's/$/;/' ${F} > .git/new; cp .git/new ${F}; git add ${F}`);
    assert.deepEqual([await task.commit(), commits(task.root)], [{ asks: [{ path: F, why: "hook" }] }, 1]);
  });

  it("keeps what the developer stages while a hook runs", async () => {
    const task = mixed().write(F, TASK);
    hook(task.root, "pre-commit", WAIT);
    const committing = task.commit();
    await started(task.root);
    git(task.root, "add", F);
    putFiles(task.root, { ".git/go": "" });
    await committing;
    assert.deepEqual(versions(task.root), COMMITTED.with(1, COMMITTED[2]));
  });

  it("finishes a commit that is stopped in its post-commit hook", async () => {
    const task = mixed().write(F, TASK);
    hook(task.root, "post-commit", WAIT);
    assert.ok((await stopped(task)).sha);
    assert.deepEqual(versions(task.root), COMMITTED);
  });

  /** Kills the process that commits, once a hook waits. With `withGit`, git and the hook die too, as in a power cut. */
  async function crashed(hooks, withGit) {
    const { root } = mixed();
    for (const [name, script] of Object.entries(hooks)) hook(root, name, script);
    const script = `const { taskIn } = await import(${JSON.stringify(import.meta.resolve("../../support/task-change.js"))});
      await taskIn(process.cwd()).write("${F}", ${JSON.stringify(TASK)}).commit();`;
    const caller = spawn(process.execPath, ["--input-type=module", "--eval", script], { cwd: root, stdio: "ignore" });
    await started(root);
    caller.kill("SIGKILL");
    await once(caller, "exit");
    await assert.rejects(recoverCommit(root, "key"), /still running/);
    putFiles(root, { ...(withGit && { ".git/die": "" }) });
    putFiles(root, { ".git/go": "" });
    await until(() => hasEndedAttempt(root, "key"));
    return root;
  }
  // Git runs in a process group of its own, which is the hook's.
  const DIE = `${WAIT}; test -e .git/die && kill -KILL 0; echo Still here`;

  it("ends right by itself when its caller is killed", async () => {
    const root = await crashed({ "pre-commit": DIE });
    assert.deepEqual(versions(root), COMMITTED);
    assert.deepEqual([(await recoverCommit(root, "key")).ownWork, leftovers(root)], [[F], []]);
  });

  it("takes back by itself what a hook added after its caller was killed", async () => {
    const root = await crashed({ "pre-commit": `${DIE}; git add -u` });
    assert.deepEqual(versions(root), UNTOUCHED);
    assert.deepEqual(await recoverCommit(root, "key"), { asks: [{ path: F, why: "hook" }] });
  });

  for (const [name, hooks, expected] of [
    ["with the lines stashed", { "pre-commit": `${STASH}; ${DIE}` }, UNTOUCHED],
    ["before the index is updated", { "post-commit": DIE }, COMMITTED],
    ["after a hook added the lines", { "pre-commit": "git add -u", "post-commit": DIE }, UNTOUCHED],
  ]) {
    (process.platform === "win32" ? it.skip : it)(`recovers when git is killed too, ${name}`, async () => {
      const root = await crashed(hooks, true);
      assert.notDeepEqual(versions(root), expected);
      await recoverCommit(root, "key");
      assert.deepEqual([versions(root), leftovers(root)], [expected, []]);
    });
  }
});
