import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { landlockLauncher } from "../../../scripts/setup/landlock.js";
import * as cache from "../../../src/workspace/rehearsal/copy/cache.ts";
import { prepareCopy } from "../../../src/workspace/rehearsal/copy/copy.ts";
import { findGuard, guarded } from "../../../src/workspace/rehearsal/copy/guard.ts";
import { redirectTo } from "../../../src/workspace/rehearsal/copy/redirect.ts";
import { faultIn } from "../../../src/workspace/rehearsal/faults.ts";
import { settingFor } from "../../../src/workspace/rehearsal/stage.ts";
import { until } from "../../support/editor/until.js";
import { copies, sleeper, staged, useVariables } from "../../support/stage.js";
import { git, makeProject, makeTarget, putFiles } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

const folder = (files) => makeProject(files, { git: false });
const SECRET = "Tr0ub4dor-horse-91";

(process.platform === "win32" ? describe.skip : describe)("the kept copy", function () {
  this.timeout(60_000);
  const setVariables = useVariables();
  beforeEach(() => setVariables({ TASK_CONTRACT_COPIES: folder() }));
  const ran = (root, command, drafts = {}, options = {}) =>
    staged(options.place ?? "copy with no guard", root, drafts, ({ run }) => run(command), options);
  const outputOf = async (...given) => (await ran(...given)).output;
  const atRest = async (root) => cache.inBackground(await cache.homeOf(root), async () => {});
  const holds = (text) => spawnSync("grep", ["-rqF", text, cache.copiesFolder()]).status === 0;
  const hasPython = spawnSync("python3", ["-c", "import venv"]).status === 0;
  /** A command is given the copy's paths, so it must work the real one out. */
  function realPath(root) {
    setVariables({ BACKWARDS: [...root].reverse().join("") });
    return '"$(node -p "[...process.env.BACKWARDS].reverse().join(\'\')")"';
  }

  it("keeps nothing of an earlier trial, even a change that keeps a file's size and time", async () => {
    const root = makeProject({
      ".gitignore": "dist\n",
      "dist/a": "one\n",
      "dist/b": "b\n",
      "dist/c/d": "d\n",
      e: "e\n",
    });
    const look = "cat dist/a dist/b dist/c/d e; ls . dist; git log --format=%s";
    const first = await outputOf(root, look);
    const spoil = `cp -p dist/a t; echo two > dist/a; touch -r t dist/a; rm dist/b; ln -s ${realPath(root)}/e dist/b;
      chmod 0 dist/c; mkdir dist/new; git commit -qam Trial`;
    await ran(root, spoil, { e: "draft\n", added: "" });
    assert.deepEqual([await outputOf(root, look), tree(root).e], [first, "e\n"]);
  });

  it("follows the project, and copies only what has changed there", async () => {
    const root = folder({ same: "", edited: "one\n", gone: "", "folder/file": "", file: "" });
    await ran(root, "true");
    const { atime, mtime } = fs.statSync(join(root, "edited"));
    for (const name of ["gone", "folder", "file"]) fs.rmSync(join(root, name), { recursive: true });
    putFiles(root, { edited: "two\n", folder: "", "file/inner": "" });
    fs.utimesSync(join(root, "edited"), atime, mtime);
    const seen = [];
    const output = await outputOf(
      root,
      "cat edited; find . -type f | sort",
      {},
      { onProgress: (now) => seen.push(now) },
    );
    assert.equal(output, "two\n./edited\n./file/inner\n./folder\n./same\n");
    assert.deepEqual(seen.at(-1), { done: 3, total: 3 });
  });

  it("is made ahead of a trial, which then has nothing to copy", async () => {
    const root = folder({ a: "", b: "" });
    const setting = await settingFor(makeTarget(root), { drafts: new Map(), signal: new AbortController().signal });
    await prepareCopy(setting, { storage: "" });
    const totals = [];
    await ran(root, "true", {}, { onProgress: ({ total }) => totals.push(total) });
    assert.deepEqual(totals, [0]);
  });

  it("gives a command its real settings, and lets no secret rest in it", async () => {
    const root = makeProject({ ".gitignore": ".env\n", ".env": `DB_PASSWORD=${SECRET}\n` });
    setVariables({ SERVICE_TOKEN: "q7Rk2LmZ".repeat(3) });
    const output = await outputOf(root, 'cat .env; echo "$SERVICE_TOKEN"; cp .env built');
    assert.match(output, /^DB_PASSWORD=\[hidden-key:\w+\]\n\[hidden-key:\w+\]\n$/);
    await atRest(root);
    assert.deepEqual([holds(SECRET), fs.statSync(cache.copiesFolder()).mode & 0o777], [false, 0o700]);
  });

  it("lets no login in git's settings rest in it", async () => {
    const root = makeProject({ a: "" });
    git(root, "remote", "add", "origin", `https://me:${SECRET}@example.invalid/app.git`);
    assert.equal(await outputOf(root, "git remote"), "origin\n");
    await atRest(root);
    assert.ok(!holds(SECRET));
  });

  it("loses its secret files when the host is killed, and the rest of that trial at the next start", async () => {
    const root = makeProject({ ".gitignore": ".env\n", ".env": `DB_PASSWORD=${SECRET}\n` });
    const { command, count } = sleeper();
    const script = `import { staged } from ${JSON.stringify(import.meta.resolve("../../support/stage.js"))};
      await staged("copy with no guard", process.argv[1], {}, ({ run }) => run("echo left-$((6*7)) > built; ${command}"));`;
    const host = spawn(process.execPath, ["--input-type=module", "-e", script, root], { stdio: "ignore" });
    await until("the command", () => count() === 1);
    assert.ok(holds(SECRET));
    host.kill("SIGKILL");
    await once(host, "exit");
    await until("the secret to go", () => !holds(SECRET) && !count());
    assert.ok(holds("left-42"));
    await cache.sweepCopies();
    assert.ok(!holds("left-42"));
  });

  it("removes no real file through a link that a command has put in place of a secret's folder", async () => {
    const root = folder({ "config/.env": "A=1\n" });
    await ran(root, `rm -r config; ln -s ${realPath(root)}/config config`);
    await atRest(root);
    assert.equal(tree(root)["config/.env"], "A=1\n");
  });

  it("has one user at a time", async () => {
    const root = folder({ a: "" });
    const outputs = await Promise.all(["one", "two", "three"].map((a) => outputOf(root, "sleep 0.1; cat a", { a })));
    assert.deepEqual(outputs, ["one", "two", "three"]);
  });

  it("finds what lies around the project, and Yarn's archives as files of its own", async () => {
    const around = folder({ "data/a": "data\n", ".yarn/cache/dep.zip": "zip\n" });
    putFiles(around, { "app/.pnp.cjs": '"packageLocation": "../.yarn/cache/dep.zip/node_modules/dep/"' });
    const command = "cat ../data/a ../.yarn/cache/*; cd -P ../.yarn/cache; pwd | grep -c /copies/";
    assert.equal(await outputOf(join(around, "app"), command), "data\nzip\n1\n");
  });

  it("gives Poetry the project's environment under the name that goes with the copy", async function () {
    if (!hasPython) this.skip();
    const [root, home] = [folder({ "poetry.lock": "", "mine.py": "print('original')" }), folder()];
    const hash = createHash("sha256").update(root).digest("base64url").slice(0, 8);
    const environment = join(home, `app-${hash}-py3`);
    execFileSync("python3", ["-m", "venv", "--without-pip", environment]);
    putFiles(join(environment, "lib", fs.readdirSync(join(environment, "lib"))[0], "site-packages"), { "a.pth": root });
    setVariables({ POETRY_VIRTUALENVS_PATH: home });
    const before = tree(home);
    const named = `$(node -p "crypto.createHash('sha256').update(process.cwd()).digest('base64url').slice(0, 8)")`;
    const command = `cd "$POETRY_VIRTUALENVS_PATH/app-${named}-py3" && bin/python -I -c "import mine" && rm -r lib`;
    assert.deepEqual([await outputOf(root, command, { "mine.py": "print('draft')" }), tree(home)], ["draft\n", before]);
  });

  it("moves a program that starts the real environment's Python over to the copy's", async function () {
    if (!hasPython) this.skip();
    const root = folder();
    execFileSync("python3", ["-m", "venv", "--without-pip", "env"], { cwd: root });
    const command = `${realPath(root)}/env/bin/python -c "import sys; open(sys.prefix + '/installed', 'w')"; ls env/installed`;
    assert.deepEqual(
      [await outputOf(root, command), fs.existsSync(join(root, "env/installed"))],
      ["env/installed\n", false],
    );
  });

  it("runs without a file that it cannot read, and names that", async () => {
    const root = folder({ a: "a\n", "cache/locked": "" });
    fs.chmodSync(join(root, "cache/locked"), 0);
    const script = `import { staged } from ${JSON.stringify(import.meta.resolve("../../support/stage.js"))};
      console.log(...(await staged("copy with no guard", process.argv[1], {}, async (stage) => [stage.hidden.join(), (await stage.run("cat a")).output])));`;
    // Root can read any file, unless it gives that right up.
    const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
    const [program, ...args] = [
      ...asUser,
      process.execPath,
      "--no-warnings",
      "--input-type=module",
      "-e",
      script,
      root,
    ];
    assert.equal(execFileSync(program, args, { encoding: "utf8" }), "cache/locked a\n\n");
  });

  it("leaves out build output that is too large, and refuses a project that is", async () => {
    const root = makeProject({ ".gitignore": "target\nnode_modules\n", "target/big": "", "node_modules/a/big": "" });
    fs.truncateSync(join(root, "target/big"), 30 * 2 ** 30);
    assert.deepEqual(await staged("copy", root, {}, ({ hidden }) => hidden), ["target"]);
    fs.truncateSync(join(root, "node_modules/a/big"), 25 * 2 ** 30);
    await assert.rejects(ran(root, "true"), /too big to copy. It needs 25.0 GB.*node_modules \(25.0 GB\)/);
  });

  it("makes room by removing the copy that was used longest ago, and can remove all that are not in use", async () => {
    const roots = [folder({ a: "old" }), folder({ a: "newer" }), folder({ a: "newest" })];
    for (const root of roots) await ran(root, "true").then(() => atRest(root));
    const homes = await Promise.all(roots.map(cache.homeOf));
    fs.utimesSync(join(homes[0], "size"), 1, 1);
    await cache.makeRoom(homes[2], 4096, 2 * 4096);
    assert.deepEqual(homes.map(fs.existsSync), [false, true, true]);
    const result = await staged("copy", roots[2], {}, () => cache.removeCopies());
    assert.deepEqual([result, homes.map(fs.existsSync)], [{ removed: 1, bytes: 4096, inUse: 1 }, [false, false, true]]);
    assert.deepEqual(
      roots.map((root) => tree(root).a),
      ["old", "newer", "newest"],
    );
  });

  for (const place of copies) {
    it(`${place.endsWith("no guard") ? "names" : "refuses"} a write to the real project, as a ${place}`, async () => {
      const [root, other] = [folder({ a: "a", b: "b", "node_modules/c": "c" }), folder()];
      const before = tree(root);
      let changed;
      const command = `echo x > ${other}/free; cd ${realPath(root)}; echo x > "$PWD/a"; rm b node_modules/c; mkdir new`;
      const result = await ran(root, command, {}, { place, onChanged: (paths) => (changed = paths.sort()) });
      assert.equal(tree(other).free, "x\n");
      if (place.endsWith("no guard")) return assert.deepEqual(changed, ["a", "b", "new", "node_modules/c"]);
      assert.deepEqual([tree(root), changed], [before, undefined]);
      assert.match(faultIn(result).text, /tried to change/);
    });
  }

  it("names a change to git's hooks and branches, and none to its index", async () => {
    const root = makeProject({ a: "" });
    let changed;
    const command = `cd ${realPath(root)}/.git; touch index hooks/pre-commit; cp refs/heads/main refs/heads/other`;
    await ran(root, command, {}, { onChanged: (paths) => (changed = paths.sort()) });
    assert.deepEqual(changed, [".git/hooks/pre-commit", ".git/refs/heads/other"]);
  });

  it("refuses a write under Landlock though a link to the project lies beside it", async function () {
    if (process.platform !== "linux") this.skip();
    const around = folder({ "app/a": "a" });
    const root = join(around, "app");
    fs.symlinkSync(root, join(around, "shortcut"));
    const { output } = await ran(root, `echo x > ${realPath(root)}/a`, {}, { place: "copy under Landlock" });
    assert.equal(tree(root).a, "a");
    assert.match(output, /Permission denied/);
  });

  it("names a change of mode, which Landlock does not refuse", async function () {
    if (process.platform !== "linux") this.skip();
    const root = folder({ a: "" });
    let changed;
    await ran(
      root,
      `chmod 600 ${realPath(root)}/a`,
      {},
      { place: "copy under Landlock", onChanged: (paths) => (changed = paths) },
    );
    assert.deepEqual(changed, ["a"]);
  });

  it("takes Landlock where bubblewrap does not guard, and no guard that only seems to work", async function () {
    if (process.platform !== "linux") this.skip();
    const bin = folder({ bwrap: '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n' });
    fs.chmodSync(join(bin, "bwrap"), 0o755);
    assert.equal((await findGuard(await landlockLauncher())).name, "bubblewrap");
    setVariables({ PATH: `${bin}:${process.env.PATH}` });
    assert.equal((await findGuard(await landlockLauncher())).name, "Landlock");
    assert.equal(await findGuard(join(bin, "bwrap")), undefined);
  });
});

describe("the paths of a copy", () => {
  it("are parameters of macOS's profile, and no part of its text", () => {
    const [, , profile, ...rest] = guarded({ name: "sandbox-exec", program: "" }, ['/a "b"'], ["/own"]);
    assert.match(
      profile,
      /^\(version 1\)\(allow default\)\(deny file-write\* \(subpath \(param "P0"\)\)\)\(allow .*"P1"/,
    );
    assert.deepEqual(rest, ["-D", 'P0=/a "b"', "-D", "P1=/own"]);
  });

  const posix = redirectTo("/cache/at", ["/home/me/app"], false);
  const windows = redirectTo("D:\\cache\\at", ["C:\\Users\\me\\app"], true);
  for (const [redirect, real, copied = real] of [
    [posix, "#!/home/me/app/.venv/bin/python", "#!/cache/at/home/me/app/.venv/bin/python"],
    [posix, "file:///home/me/app", "file:///cache/at/home/me/app"],
    [posix, "cc -I/home/me/app/include", "cc -I/cache/at/home/me/app/include"],
    [posix, "/home/me/app-old /home/me/app.bak /srv/home/me/app ./home/me/app"],
    [windows, "C:\\Users\\me\\app\\src", "D:\\cache\\at\\C\\Users\\me\\app\\src"],
    [windows, "file:///c:/users/me/app", "file:///D:/cache/at/c/users/me/app"],
    [windows, '"C:\\\\Users\\\\me\\\\app"', '"D:\\\\cache\\\\at\\\\C\\\\Users\\\\me\\\\app"'],
  ]) {
    it(`turn ${real} towards the copy, once, and back`, () => {
      assert.deepEqual([redirect.text(real), redirect.text(copied), redirect.back(copied)], [copied, copied, real]);
    });
  }
});
