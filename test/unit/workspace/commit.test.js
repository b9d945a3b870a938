import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { commitChange } from "../../../src/workspace/git/commit.ts";
import { findCommit } from "../../../src/workspace/git/found.ts";
import { standingOf } from "../../../src/workspace/git/standing.ts";
import { git, hook, makeProject, putFiles } from "../../support/target.js";
import { installHusky, lintStaged } from "../../support/task-change.js";

const status = (root) => git(root, "status", "--porcelain", "-uall");
const wholeFiles = (root, paths) => ({ root, writes: new Map(paths.map((path) => [path, []])), whole: paths });
const commit = (root, paths, message = "Change", signal = new AbortController().signal) =>
  commitChange(wholeFiles(root, paths), "key", message, signal);

describe("committing whole files", () => {
  function busyProject() {
    const root = makeProject({ "p/f": "a", "p/gone": "a", "p/i": "a", staged: "a", ".gitignore": ".env\n" });
    putFiles(root, { staged: "b" });
    git(root, "add", "staged");
    putFiles(root, {
      staged: "c",
      "p/f": "b",
      "p/i": "b",
      "p/[id]": "new",
      "p/-文 x": "new",
      "p/.env": "KEY",
      other: "x",
    });
    rmSync(join(root, "p/gone"));
    return root;
  }
  const paths = ["f", "gone", "[id]", "-文 x", ".env", "never"];

  it("commits only those, from a subfolder, with the message as typed", async () => {
    const root = busyProject();
    const message = '-m $(touch x) `x` "q"\n\n# Task ID: T-1';
    assert.deepEqual(await commit(join(root, "p"), paths, message), {
      sha: git(root, "rev-parse", "HEAD").trim(),
      differences: [{ path: ".env", kind: "left out" }],
      ownWork: [],
    });
    assert.equal(git(root, "show", "--format=", "--name-status", "-z"), "A\0p/-文 x\0A\0p/[id]\0M\0p/f\0D\0p/gone\0");
    assert.equal(git(root, "log", "-1", "--format=%B").trim(), message);
    assert.deepEqual([status(root), git(root, "show", ":staged")], [" M p/i\nMM staged\n?? other\n", "b"]);
  });

  it("leaves the index as it was when a hook refuses", async () => {
    const root = busyProject();
    const before = status(root);
    hook(root, "pre-commit", "echo lint failed; exit 1");
    await assert.rejects(commit(join(root, "p"), paths), /hooks refused.*\nlint failed/);
    assert.equal(status(root), before);
  });

  it("can be stopped during a hook, leaving no lock", async () => {
    const root = busyProject();
    const before = status(root);
    hook(root, "pre-commit", "touch .git/started; sleep 60");
    const stop = new AbortController();
    const committing = commit(join(root, "p"), paths, "Change", stop.signal);
    while (!existsSync(join(root, ".git/started"))) await setTimeout(10);
    assert.equal(status(root), before, "so a kill at this moment would leave nothing behind");
    stop.abort();
    await assert.rejects(committing, /stopped/);
    assert.deepEqual([status(root), existsSync(join(root, ".git/index.lock"))], [before, false]);
    assert.deepEqual(
      readdirSync(join(root, ".git")).filter((name) => name.startsWith("task-contract")),
      [],
    );
  });

  it("leaves a clean status after husky and lint-staged format a file, and says so", async function () {
    this.timeout(60_000);
    const format = 'fs.writeFileSync(file, fs.readFileSync(file, "utf8").toUpperCase());';
    const root = makeProject({ "f.txt": "a", staged: "a", ...lintStaged(format) });
    installHusky(root);
    putFiles(root, { "f.txt": "b", "new.txt": "N", staged: "b" });
    git(root, "add", "staged");
    const { differences } = await commit(root, ["f.txt", "new.txt"]);
    assert.deepEqual(differences, [{ path: "f.txt", kind: "changed by a hook" }]);
    assert.deepEqual(
      [status(root), git(root, "show", "HEAD:f.txt"), git(root, "stash", "list")],
      ["M  staged\n", "B", ""],
    );
  });

  it("names what a hook adds, and each file that git would not take", async () => {
    const root = makeProject({ f: "a", other: "a", sparse: "a", folder: "a" });
    git(root, "update-index", "--skip-worktree", "sparse");
    rmSync(join(root, "folder"));
    mkdirSync(join(root, "folder"));
    putFiles(root, { f: "b", sparse: "b", "folder/inside": "b" });
    hook(root, "pre-commit", "echo b > other; git add -u");
    assert.deepEqual((await commit(root, ["f", "sparse", "folder"])).differences, [
      { path: "sparse", kind: "left out, marked skip-worktree" },
      { path: "other", kind: "not the task's" },
    ]);
    assert.equal(status(root), "?? folder/inside\n");
  });

  it("signs the commit as the repository asks", async () => {
    const root = makeProject({ f: "a" });
    const key = join(root, ".git/key");
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    for (const setting of [
      ["gpg.format", "ssh"],
      ["user.signingkey", key],
      ["commit.gpgsign", "true"],
    ])
      git(root, "config", ...setting);
    putFiles(root, { f: "b" });
    await commit(root, ["f"]);
    assert.match(git(root, "cat-file", "commit", "HEAD"), /^gpgsig -----BEGIN SSH SIGNATURE/m);
  });

  function withAutocrlf() {
    const root = makeProject({ crlf: "a\r\n", same: "a\r\n", lf: "a\n" });
    git(root, "config", "core.autocrlf", "true");
    putFiles(root, { crlf: "b\r\n", lf: "b\r\n" });
    return root;
  }

  it("finds no difference in line endings that git keeps or converts", async () => {
    const root = withAutocrlf();
    assert.deepEqual((await commit(root, ["crlf", "same", "lf"])).differences, []);
    assert.deepEqual([git(root, "show", "HEAD:crlf"), git(root, "show", "HEAD:lf")], ["b\r\n", "b\n"]);
  });

  it("finds a commit of a file whose CRLF git keeps, while the index lags", async () => {
    const root = withAutocrlf();
    const base = git(root, "rev-parse", "HEAD").trim();
    git(root, "commit", "-am", "By hand");
    git(root, "read-tree", base);
    const sha = git(root, "rev-parse", "HEAD").trim();
    assert.deepEqual(await findCommit(wholeFiles(root, ["crlf", "same", "lf"]), "key", base), {
      sha,
      differences: [],
      ownWork: [],
    });
  });

  it("names a file of the task that only a hook changed and added", async () => {
    const root = makeProject({ f: "a", g: "a" });
    putFiles(root, { f: "b" });
    hook(root, "pre-commit", "echo tidy > g; git add g");
    assert.deepEqual((await commit(root, ["f", "g"])).differences, [{ path: "g", kind: "changed by a hook" }]);
    assert.equal(status(root), "");
  });

  it("makes a repository's first commit", async () => {
    const root = makeProject();
    git(root, "checkout", "--orphan", "fresh");
    putFiles(root, { f: "a" });
    await commit(root, ["f"]);
    assert.equal(git(root, "show", "HEAD:f"), "a");
  });

  it("names what stands in the way", async () => {
    await assert.rejects(commit(makeProject({ f: "a" }, { git: false }), ["f"]), /not in a git repository/);
    const root = makeProject({ f: "a" });
    putFiles(root, { other: "x", "inner/f": "a" });
    await assert.rejects(commit(root, ["f"]), /nothing to commit/);
    await assert.rejects(commit(root, []), /nothing to commit/);
    await assert.rejects(commit(root, ["other"], " \n"), /message is empty/);
    git(join(root, "inner"), "init");
    await assert.rejects(commit(root, ["other", "inner/f"]), /inner\/f belongs to a submodule/);
    git(root, "config", "user.name", "");
    if (!process.env.GIT_AUTHOR_NAME) await assert.rejects(commit(root, ["other"]), /who you are/);
    putFiles(root, { ".git/MERGE_HEAD": git(root, "rev-parse", "HEAD") });
    await assert.rejects(commit(root, ["other"]), /merge is in progress/);
    rmSync(join(root, ".git/MERGE_HEAD"));
    const { PATH } = process.env;
    process.env.PATH = ".";
    await assert
      .rejects(commit(root, ["other"]), /Git is not installed/)
      .finally(() => Object.assign(process.env, { PATH }));
  });

  it("knows which files hold uncommitted work", async () => {
    const root = join(busyProject(), "p");
    await commit(root, ["f"]);
    const answers = await Promise.all(["f", ".env", "i", "[id]"].map((path) => standingOf(root, path)));
    assert.deepEqual(answers, ["committed", undefined, "uncommitted", "uncommitted"]);
    assert.equal(await standingOf(makeProject({ f: "a" }, { git: false }), "f"), undefined);
  });
});
