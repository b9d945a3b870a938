import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { existsSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { admitted } from "../../../src/controller/contract/attachments.ts";
import { readGitTool } from "../../../src/model/tools/git.ts";
import { gitAttachment, gitOffers } from "../../../src/workspace/history/attachments.ts";
import { gitOverview } from "../../../src/workspace/history/overview.ts";
import { git, hook, makeProject, makeTarget, putFiles } from "../../support/target.js";

const onPosix = process.platform === "win32" ? it.skip : it;
const idOf = (root, ref = "HEAD") => git(root, "rev-parse", ref).trim();
const numbered = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");
const folder = (files) => makeProject(files, { git: false });

const read = (root, view, ref, path, options) =>
  readGitTool(makeTarget(root), options).run({ view, ref, path }, new AbortController().signal);
/** The answer or the error, since the model is sent either. */
const said = (...call) => read(...call).catch(({ message }) => message);

function commit(root, message, files = {}) {
  putFiles(root, files);
  git(root, "add", "-A");
  git(root, "commit", "-qm", message);
  return idOf(root);
}

/** The branch `fix` has two commits, and `main` has moved on since it left. */
function forked() {
  const root = makeProject({ "a.js": "one\ntwo\n", "b.js": "b\n" });
  git(root, "branch", "fix");
  commit(root, "Move on", { "later.js": "later\n" });
  git(root, "checkout", "-q", "fix");
  commit(root, "Round totals\n\nThey had too many digits.", { "a.js": "one\nTWO\n" });
  commit(root, "Add c", { "c.js": "c\n" });
  return root;
}

describe("read_git", () => {
  it("gives staged, unstaged and untracked work, with the list of files first", async () => {
    const root = makeProject({ "a.js": "a\n", "b.js": "b\n", "gone.js": "g\n", "old.js": "o\n", "same.js": "s\n" });
    putFiles(root, { "a.js": "A\n", "b.js": "B\n", "src/new.js": "n\n" });
    git(root, "add", "a.js");
    git(root, "mv", "old.js", "moved.js");
    rmSync(join(root, "gone.js"));
    utimesSync(join(root, "same.js"), 1, 1);
    const diff = await read(root, "diff");
    assert.deepEqual(diff.split("\n\n")[0].split("\n"), [
      "Uncommitted changes",
      "5 changed files:",
      "modified a.js (staged): +1 -1",
      "modified b.js (unstaged): +1 -1",
      "deleted gone.js (unstaged): +0 -1",
      "renamed old.js -> moved.js (staged): the same text",
      "added src/new.js (untracked): +1 -0",
    ]);
    assert.match(diff, /--- a\/b.js\n\+\+\+ b\/b.js\n@@ -1,1 \+1,1 @@\n-b\n\+B\n/);
    assert.doesNotMatch(await read(root, "diff", null, "src"), /a\.js/);
    assert.match(await read(root, "status"), /^On branch main\.\nBranches: main\nUncommitted: 5 changed files/);
  });

  it("compares a branch from its merge base, whichever of the two is named or checked out", async () => {
    const root = forked();
    const files = async (ref) => (await read(root, "diff", ref)).match(/^(added|deleted|modified) [\w.]+/gm);
    const own = ["modified a.js", "added c.js"];
    for (const ref of ["main", "fix", "main...fix", "main...", "HEAD~2"]) assert.deepEqual(await files(ref), own, ref);
    assert.deepEqual(await files("main..fix"), [...own, "deleted later.js"]);
    putFiles(root, { "d.js": "d\n" });
    assert.deepEqual(await files("main"), [...own, "added d.js"]);
    git(root, "checkout", "-q", "main");
    assert.deepEqual(await files("fix"), own);
  });

  it("gives the log, a commit, a file at a ref and blame", async () => {
    const root = forked();
    assert.match(await read(root, "log", "main..HEAD"), /^\w{8} [\d-]{10} Test: Add c\n.*: Round totals$/);
    assert.match(await read(root, "log", null, "a.js"), /^.*Round totals\n.*Start$/);
    assert.match(await read(root, "show", "HEAD~1"), /too many digits\.\n\n1 changed file:[\s\S]*-two\n\+TWO$/);
    assert.match(await read(root, "show", "main", "a.js"), /^==> a.js at \w{8} <==\none\ntwo$/);
    assert.match(await said(root, "show", "main", "c.js"), /c.js is not in commit/);
    putFiles(root, { "a.js": "one\nTWO\nthree\n" });
    assert.match(
      await read(root, "blame", null, "a.js"),
      /Start\n {2}1 one\n.*totals\n {2}2 TWO\nNot committed\n {2}3/,
    );
    assert.match(await read(root, "blame", "main", "a.js:2-2"), /^.*Start\n {2}2 two$/);
  });

  it("tells the model how to retry, and not to repeat itself", async () => {
    const root = forked();
    await assert.rejects(read(root, "push"), /Call read_git again like this/);
    await assert.rejects(read(root, "diff", "nope"), /"nope" names no commit\. The view "status"/);
    await assert.rejects(read(root, "blame"), /Blame needs a file/);
    const tool = readGitTool(makeTarget(root));
    const call = () => tool.run({ view: "log" }, new AbortController().signal);
    await call();
    assert.match(await call(), /You just made this call/);
    assert.equal(tool.describe({ view: "diff", ref: "main" }), "Read git diff main");
  });

  it("is clear without a repository, without commits and on a detached HEAD", async () => {
    const root = folder({ "a.js": "a\n" });
    assert.match(await read(root, "diff"), /not tracked by a git repository/);
    assert.equal(await gitOverview(makeTarget(root)), undefined);
    git(root, "init", "-q", "-b", "main");
    putFiles(root, { "b.js": "b\n" });
    git(root, "add", "b.js");
    assert.match(await read(root, "diff"), /added b.js \(staged\): \+1 -0\nadded a.js \(untracked\)/);
    for (const view of ["status", "log", "show", "blame"])
      assert.match(await said(root, view, null, "b.js"), /no commits yet/);
    const detached = forked();
    git(detached, "checkout", "-q", "HEAD~1");
    assert.match(await read(detached, "status"), /^On no branch, at commit \w{8}, 1 commit ahead of its base main/);
  });

  it("keeps to a subfolder, with paths from it", async () => {
    const top = makeProject({ "app/a.js": "a\n", "outer.js": "OUTSIDE\n", "lib.js": "lib\n" });
    const outer = commit(top, "OUTSIDE alone", { "outer.js": "OUTSIDE 2\n", "lib.js": "lib 2\n" });
    git(top, "mv", "lib.js", "app/lib.js");
    commit(top, "Both", { "app/a.js": "b\n", "outer.js": "OUTSIDE 3\n" });
    putFiles(top, { "app/a.js": "c\n", "outer.js": "OUTSIDE 4\n", "outer2.js": "OUTSIDE\n" });
    const root = join(top, "app");
    const calls = [
      ["status"],
      ["diff"],
      ["diff", "HEAD~2"],
      ["log"],
      ["show"],
      ["show", outer],
      ["blame", "", "lib.js"],
    ];
    for (const call of calls) assert.doesNotMatch(await read(root, ...call), /OUTSIDE|outer|app\//, `${call}`);
    assert.match(await read(root, "diff"), /--- a\/a.js[\s\S]*\+c/);
    assert.match(await read(root, "show", "HEAD", "a.js"), /\nb$/);
    assert.match(await read(root, "blame", "HEAD", "a.js"), /Both\n {2}1 b/);
    await assert.rejects(read(root, "show", "HEAD", "../outer.js"), /outside the target/);
    assert.equal(await gitOverview(makeTarget(root)), "On branch main.\nUncommitted: a.js");
  });

  it("takes odd names as they are, and names binary and huge files", async () => {
    const names = ["é ü.js", "-n.js", "[id].js", "i.js"];
    const root = makeProject(Object.fromEntries(names.map((name) => [name, `in ${name}\n`])));
    for (const name of names)
      for (const view of ["show", "blame"]) assert.ok((await read(root, view, "HEAD", name)).endsWith(`in ${name}`));
    commit(root, "Large", { "a.png": Buffer.from([1, 0, 2]), "big.txt": "x\n".repeat(3e6), "i.js": "j\n" });
    assert.match(await read(root, "show"), /a.png: a binary file\nadded big.txt: a file of over 4 MB/);
    await assert.rejects(read(root, "show", "HEAD", "a.png"), /is a binary file/);
  });

  it("does not take CRLF in the checkout for a change of every line", async () => {
    const root = makeProject({ "a.js": "one\ntwo\n" });
    git(root, "config", "core.autocrlf", "true");
    putFiles(root, { "a.js": "one\r\nTWO\r\n" });
    assert.match(await read(root, "diff"), /a.js \(unstaged\): \+1 -1/);
  });

  it("says what changed when only line endings, a BOM or Latin-1 letters did", async () => {
    const latin = (text) => Buffer.from(text, "latin1");
    const root = makeProject({
      bom: "a\n",
      crlf: "a\nb\n",
      latin: latin("café\n"),
      mixed: "a\nb\n",
      utf: latin("é\n"),
    });
    putFiles(root, { bom: "\ufeffa\n", crlf: "a\r\nb\r\n", latin: latin("cafè\n"), mixed: "a\r\nb\n", utf: "é\n" });
    const uncommitted = await read(root, "diff");
    commit(root, "Convert");
    for (const diff of [uncommitted.replaceAll(" (unstaged)", ""), await read(root, "show")]) {
      assert.deepEqual(diff.match(/^modified .*/gm), [
        "modified bom: the same text, encoding UTF-8 -> UTF-8 with a BOM",
        "modified crlf: the same text, line endings LF -> CRLF",
        "modified latin: +1 -1",
        "modified mixed: +1 -1, line endings LF -> mixed (1 LF, 1 CRLF)",
        "modified utf: the same text, encoding not UTF-8 -> UTF-8",
      ]);
      assert.match(diff, /-café\n\+cafè/);
    }
  });

  it("leaves out the line endings that git's attributes convert", async () => {
    const root = makeProject({ ".gitattributes": "a.js text\n", "a.js": "a\nb\n", "b.js": "a\nb\n" });
    putFiles(root, { "a.js": "a\r\nB\r\n", "b.js": "a\r\nB\r\n" });
    assert.match(
      await read(root, "diff"),
      /a.js \(unstaged\): \+1 -1\n.*b.js \(unstaged\): \+1 -1, line endings LF -> CRLF/,
    );
  });

  it("blames the right lines in UTF-16, where a letter can hold the byte of a line break", async () => {
    const little = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
    for (const encoded of [little, (text) => little(text).swap16()]) {
      const root = makeProject({ "a.txt": encoded("上上\r\ntwo\r\n上three\r\nfour上\r\nfive") });
      commit(root, "Second", { "a.txt": encoded("上上\r\ntwo\r\n上THREE\r\nFOUR上\r\nfive") });
      const blame = async (path) =>
        (await read(root, "blame", null, path)).replace(/^\w{8} .*(Start|Second).*/gm, "$1");
      assert.equal(await blame("a.txt"), "Start\n  1 上上\n  2 two\nSecond\n  3 上THREE\n  4 FOUR上\nStart\n  5 five");
      assert.equal(await blame("a.txt:4-4"), "Second\n  4 FOUR上");
    }
  });

  it("cuts long results, says how to go on, and lets no long file crowd out the others", async () => {
    const root = makeProject();
    commit(root, "Long", { "a.lock": numbered("löck", 5000), "z.js": "small\n" });
    const options = { callCharacters: 4000 };
    const diff = await read(root, "show", null, null, options);
    assert.ok(diff.length <= 4000);
    assert.match(diff, /\[Cut\. For more, give this file as path\.\]\n\n[\s\S]*\+small$/);
    for (const view of ["show", "blame"]) {
      const [, last, next] = /löck (\d+)\n\[Cut.*"(a.lock:\d+)"/.exec(await read(root, view, null, "a.lock", options));
      assert.equal(/löck (\d+)/.exec(await read(root, view, null, next, options))[1], `${Number(last) + 1}`);
    }
    putFiles(root, Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`f${at}.js`, numbered("line", 30)])));
    const many = await read(root, "diff", null, null, options);
    assert.match(many, /200 changed files[\s\S]*\[Cut\. \d+ more\.[\s\S]*leaves out \d+ more files\. Give a file/);
  });
});

describe("what history hides", () => {
  async function assertHidden(root, calls) {
    for (const call of calls) assert.doesNotMatch(await said(root, ...call), /CANARY/, `${call}`);
  }

  it("shows no secret, ignored or .clineignored file, present or deleted", async () => {
    const paths = [".env", "out/a.js", "notes.md", ".aws/config"];
    const root = makeProject({ ...Object.fromEntries(paths.map((path) => [path, `CANARY ${path}\n`])), "a.js": "a\n" });
    git(root, "rm", "-rq", "out", ".aws");
    commit(root, "Hide", { ".gitignore": "out/\n", ".clineignore": "notes.md\n", ".env": "CANARY 2\n" });
    putFiles(root, { "notes.md": "CANARY 3\n", id_rsa: "CANARY 4\n" });
    const byPath = paths.flatMap((path) => ["show", "blame", "diff"].map((view) => [view, "HEAD~1", path]));
    await assertHidden(root, [["diff"], ["diff", "HEAD~1"], ["show"], ["show", "HEAD~1"], ...byPath]);
    assert.match(await read(root, "show", "HEAD~1"), /1 changed file, besides 4 hidden/);
    await assert.rejects(read(root, "log", null, ".env"), /may hold secrets/);
    assert.doesNotMatch(await gitAttachment(makeTarget(root), "uncommitted"), /CANARY/);
    assert.equal(await gitOverview(makeTarget(root)), "On branch main.");
  });

  it("shows no hidden file that is a folder today", async () => {
    const root = makeProject({ ".env": "CANARY\n" });
    rmSync(join(root, ".env"));
    putFiles(root, { ".env/bin/python": "" });
    await assertHidden(root, [["show", "HEAD", ".env"]]);
  });

  for (const [from, to] of [
    [".env", "plain.txt"],
    ["plain.txt", ".env"],
  ]) {
    it(`follows a rename from ${from} to ${to}: unstaged, staged, committed and renamed again`, async () => {
      const root = makeProject({ [from]: numbered("CANARY", 20) });
      const start = idOf(root);
      const calls = [["diff"], ["diff", start], ["show"], ["show", start]];
      for (const path of ["plain.txt", "third.txt"])
        calls.push(["show", start, path], ["show", "HEAD", path], ["blame", start, path], ["blame", null, path]);
      renameSync(join(root, from), join(root, to));
      await assertHidden(root, calls);
      git(root, "add", "-A");
      await assertHidden(root, calls);
      commit(root, "Rename", { [to]: numbered("CANARY", 21) });
      await assertHidden(root, calls);
      git(root, "mv", to, "third.txt");
      commit(root, "Again");
      await assertHidden(root, calls);
    });
  }

  it("takes no file, blob or tree as a ref, and judges a stash's untracked files", async () => {
    const root = makeProject({ ".aws/config": "CANARY\n", ".env": "CANARY\n", ".gitignore": "out\n" });
    git(root, "tag", "blob", "HEAD:.env");
    const tree = idOf(root, "HEAD:.aws");
    for (const ref of ["HEAD:.env", ":.env", "blob", idOf(root, "blob"), tree])
      for (const view of ["show", "diff", "log", "blame"])
        await assert.rejects(read(root, view, ref, "config"), /not a plain ref|names no commit/);
    await assert.rejects(read(root, "diff", `HEAD..${tree}`), /names no commit/);
    putFiles(root, { ".env.local": "CANARY\n", out: "CANARY\n", "new.js": "new\n" });
    git(root, "stash", "-q", "--all");
    await assertHidden(root, [
      ["show", "stash^3"],
      ["diff", "HEAD..stash^3"],
      ["show", "stash^3", "out"],
    ]);
    assert.match(await read(root, "show", "stash@{0}^3"), /\+new/);
  });

  onPosix("follows no link", async () => {
    const root = makeProject({ ".env": "CANARY\n" });
    symlinkSync(".env", join(root, "link"));
    assert.match(await read(root, "diff"), /added link \(untracked\): a symbolic link$/);
    await assertHidden(root, [["blame", null, "link"]]);
  });

  it("hides a private key of which a diff or a range holds only a part", async () => {
    const pem = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" });
    const lines = pem.split("\n");
    const root = makeProject({ "a.py": pem });
    commit(root, "Edit", { "a.py": lines.toSpliced(12, 1).join("\n") });
    for (const call of [["show"], ["show", "HEAD", "a.py:10-14"], ["blame", "HEAD", "a.py:10-14"]]) {
      const answer = await read(root, ...call);
      assert.match(answer, /hidden-key/);
      assert.ok(!lines.slice(1, -3).some((line) => answer.includes(line)), answer);
    }
  });

  it("hides a key that only one side shows to be one, and a key where a subject is cut", async () => {
    const key = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4";
    const root = makeProject({ "a.js": `api_key = "${key}"\n` });
    commit(root, `${"x".repeat(175)} token=${key}`, { "a.js": `value = "${key}"\n` });
    for (const view of ["show", "log"]) assert.doesNotMatch(await read(root, view), /a1B2c3/);
  });
});

describe("what git is not made to do", () => {
  it("takes no ref for an option, and no path for a pattern", async () => {
    const root = makeProject({ "app/i.js": "i\n", "outer.js": "o\n" });
    const output = join(folder(), "written");
    for (const view of ["diff", "log", "show", "blame"])
      for (const ref of [`--output=${output}`, "--all", "HEAD..--all"])
        await assert.rejects(read(root, view, ref, "outer.js"), /is an option|not a range/);
    assert.ok(!existsSync(output));
    for (const path of ["*.js", "app/[i].js", ":(top)outer.js", ":!x"])
      assert.match(await said(root, "log", null, path), /^No commits|not a usable file name/);
  });

  const stampsOf = (root) =>
    readdirSync(root, { recursive: true }).map((path) => [path, statSync(join(root, path)).mtimeMs]);

  async function readEverything(root) {
    const calls = [["status"], ["diff"], ["diff", "HEAD~1"], ["log"], ["show"], ["show", "HEAD~1", "a.js"]];
    const answers = [await gitOverview(makeTarget(root))];
    for (const call of [...calls, ["blame", null, "a.js"]]) answers.push(await said(root, ...call));
    return answers.join("\n");
  }

  onPosix("runs no program of the repository's, and writes nothing", async () => {
    const root = forked();
    commit(root, "Attributes", { ".gitattributes": "*.js diff=x filter=x\n" });
    const signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n";
    const outside = folder({ commit: git(root, "cat-file", "commit", "HEAD").replace("\n\n", signature) });
    git(root, "update-ref", "HEAD", git(root, "hash-object", "-w", "-t", "commit", join(outside, "commit")).trim());
    const [program, canary] = [join(outside, "program"), join(outside, "ran")];
    writeFileSync(program, `#!/bin/sh\necho "$@" >> ${canary}\n`, { mode: 0o755 });
    const drivers = ["diff.external", "diff.x.command", "diff.x.textconv", "filter.x.clean", "filter.x.smudge"];
    for (const key of [...drivers, "core.pager", "core.fsmonitor", "gpg.program"]) git(root, "config", key, program);
    git(root, "config", "log.showSignature", "true");
    git(root, "config", "blame.ignoreRevsFile", join(outside, "commit"));
    hook(root, "post-index-change", program);
    putFiles(root, { "a.js": "one\nTWO\nthree\n", "new.js": "d\n" });
    rmSync(join(root, "c.js"));
    utimesSync(join(root, "b.js"), 1, 1);
    const before = stampsOf(root);
    assert.match(await readEverything(root), /\+three[\s\S]*Not committed/);
    assert.ok(!existsSync(canary));
    assert.deepEqual(stampsOf(root), before);
  });

  onPosix("fetches nothing into a partial clone", async () => {
    const origin = makeProject({ "a.js": "old\n", "b.js": "b\n" });
    git(origin, "mv", "b.js", "c.js");
    commit(origin, "Change", { "a.js": "new\n", "c.js": "c\n" });
    git(origin, "config", "uploadpack.allowFilter", "true");
    const root = folder();
    git(root, "clone", "-q", "--no-checkout", "--filter=blob:none", pathToFileURL(origin).href, ".");
    const before = stampsOf(root);
    assert.match(await readEverything(root), /a.js: a file that this clone lacks/);
    assert.deepEqual(stampsOf(root), before);
  });
});

describe("the overview and the attachments", () => {
  it("names the branch, its base and a limited number of files", async () => {
    const root = forked();
    putFiles(root, Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`f${at}.js`, ""])));
    const [branch, committed, uncommitted] = (await gitOverview(makeTarget(root))).split("\n");
    assert.equal(branch, "On branch fix, 2 commits ahead of its base main.");
    assert.equal(committed, "Changed on this branch: a.js, c.js (new)");
    assert.match(uncommitted, /^Uncommitted: f0.js \(new\), .* and 25 more$/);
    writeFileSync(join(root, ".git/index"), "broken");
    assert.equal(await gitOverview(makeTarget(root)), undefined);
  });

  it("takes the remote's default branch as the base where that is nearer", async () => {
    const root = forked();
    const first = async () => (await gitOverview(makeTarget(root))).split("\n")[0];
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD~1");
    assert.match(await first(), /1 commit ahead of its base origin\/main/);
    git(root, "update-ref", "refs/remotes/origin/next", "HEAD~2");
    git(root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/next");
    assert.match(await first(), /2 commits ahead of its base origin\/next/);
  });

  it("attaches the branch with its commits, and cuts what is too long to be admitted", async () => {
    const root = forked();
    const target = makeTarget(root);
    const { base, commits } = await gitOffers(target);
    assert.deepEqual([base.name, ...commits.map(({ subject }) => subject)], ["main", "Add c", "Round totals", "Start"]);
    assert.match(await gitAttachment(target, "branch"), /Add c\n.*Round totals\n\n2 changed files[\s\S]*\+TWO/);
    await assert.rejects(gitAttachment(target, "uncommitted"), /no uncommitted changes/);
    putFiles(root, { "x.txt": numbered("日本語", 9000), "y.txt": numbered("中文字", 9000) });
    const [{ text }] = await admitted(target, [{ name: "changes", text: await gitAttachment(target, "uncommitted") }]);
    assert.match(text, /日本語 1\n[\s\S]*\[Cut\.[\s\S]*中文字 1\n[\s\S]*\[Cut\./);
  });
});

describe("read_git, after a file was moved to a path that git ignores", () => {
  const text = "door = open sesame\nhost = db.internal\n";

  for (const [to, now, ignoreFile = ".gitignore"] of [
    [".env", text],
    [".env", text + numbered("MORE=", 50)],
    ["mine.txt", text.replaceAll("\n", "\r\n")],
    ["private/deep/conf.txt", `${text}port = 1\n`],
  ])
    for (const isCommitted of [true, false])
      it(`hides it once it is ${to} of ${now.length} bytes, ${isCommitted ? "" : "not "}committed`, async () => {
        const root = makeProject({ "first.txt": text, "gone.txt": "plain words\n", [ignoreFile]: to.split("/")[0] });
        const first = idOf(root);
        git(root, "mv", "first.txt", "conf.txt");
        const second = commit(root, "Rename");
        for (const path of ["conf.txt", "gone.txt"]) rmSync(join(root, path));
        putFiles(root, { [to]: now });
        if (isCommitted) commit(root, "Move");
        const change = await read(root, isCommitted ? "show" : "diff");
        assert.match(change, /besides 1 hidden.*-plain words/s);
        const others = [
          said(root, "show", first),
          said(root, "show", second, "conf.txt"),
          said(root, "blame", first, "first.txt"),
        ];
        assert.doesNotMatch([change, ...(await Promise.all(others))].join(), /sesame/);
      });

  it("shows a deleted file of which only the build folder has a copy", async () => {
    const root = makeProject({ "a.js": text, ".gitignore": "dist" });
    rmSync(join(root, "a.js"));
    commit(root, "Remove", { "dist/a.js": text });
    assert.match(await read(root, "show"), /sesame/);
  });
});
