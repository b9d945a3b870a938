import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { sweepStages } from "../../../src/workspace/rehearsal/scratch.ts";
import { until } from "../../support/editor/until.js";
import { copies, sandboxes, sleeper, staged, stageFolders, useVariables } from "../../support/stage.js";
import { git, makeProject, putFiles } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

for (const place of process.platform === "win32" ? [] : [...sandboxes, ...copies]) {
  describe(`a stage in the ${place}`, function () {
    this.timeout(60_000);
    const outputOf = (root, drafts, command, options) =>
      staged(place, root, drafts, async ({ run }) => (await run(command)).output, options);
    const setVariables = useVariables();
    const isCopy = place.startsWith("copy");
    afterEach(() => assert.deepEqual(stageFolders(), []));

    it("shows edits, new files and deletions, and lets no write reach the project", async () => {
      const root = makeProject({
        "a.txt": "a\n",
        "old/b.txt": "b\n",
        keep: "k\n",
        "dist/x": "x\n",
        ".gitignore": "dist\n",
      });
      const before = tree(root);
      const drafts = { "a.txt": "A\n", "new/c.txt": "C\n", "old/b.txt": null };
      await staged(place, root, drafts, async ({ run, read }) => {
        assert.equal(
          (await run("cat a.txt new/c.txt dist/x; test -e old/b.txt || echo gone")).output,
          "A\nC\nx\ngone\n",
        );
        assert.equal((await run("echo made > made; echo y > dist/x; rm keep; git add -A; exit 3")).exitCode, 3);
        assert.deepEqual([`${await read("made")}`, await read("keep")], ["made\n", undefined]);
      });
      assert.deepEqual([tree(root), git(root, "status", "--porcelain")], [before, ""]);
    });

    it("keeps a program executable, and has git's history", async () => {
      const root = makeProject({ "go.sh": "#!/bin/sh\necho ran\n" });
      chmodSync(join(root, "go.sh"), 0o755);
      assert.equal(await outputOf(root, {}, "./go.sh; git log --format=%s; pwd"), `ran\nStart\n${root}\n`);
    });

    it("holds all of a repository when a folder of it is open", async () => {
      const top = makeProject({ "app/a.txt": "a\n", "lib/l.txt": "l\n" });
      assert.equal(await outputOf(join(top, "app"), { "a.txt": "A\n" }, "cat a.txt ../lib/l.txt"), "A\nl\n");
    });

    it("has committed files whole, whatever their names", async () => {
      const root = makeProject({
        ".env.test": "DB_NAME=app_test\n",
        ".env": "TAX=20\n",
        ".npmrc": "lockfile-version=2\n",
      });
      assert.equal(
        await outputOf(root, {}, "cat .env.test .env .npmrc"),
        "DB_NAME=app_test\nTAX=20\nlockfile-version=2\n",
      );
    });

    it("has git's index as it is", async () => {
      const root = makeProject({ "a.txt": "a\n" });
      putFiles(root, { "b.txt": "b\n" });
      git(root, "add", "b.txt");
      assert.equal(await outputOf(root, { "a.txt": "A\n" }, "git status --porcelain"), " M a.txt\nA  b.txt\n");
    });

    it("never has our own keys, and always has PATH and ordinary variables", async () => {
      const PATH = `${process.env.PATH}:/nowhere/lm-studio/bin`;
      setVariables({ MINE: "CANARY-own-key", TEST_DSN: ":memory:", PATH });
      const options = { target: { ownKeys: async () => ["CANARY-own-key", "lm-studio"] }, secrets: true };
      const command = 'env | grep -c CANARY; echo "$TEST_DSN"; echo "$PATH" | grep -c studio/bin';
      assert.equal(await outputOf(makeProject(), {}, command, options), "0\n:memory:\n1\n");
    });

    it("hides the values of a secret file that is made while a command runs", async () => {
      const root = makeProject();
      const secret = "Tr0ub4dor-horse-91";
      const onOutput = () => putFiles(root, { ".env": `DB_PASSWORD=${secret}\n` });
      const { output } = await staged(place, root, {}, ({ run }) => run(`echo ${secret}`, { onOutput }));
      assert.match(output, /^\[hidden-key:\w+\]\n$/);
    });

    it("reaches the folders beside the project that its build names, and changes none", async () => {
      const around = makeProject(
        {
          "dep/go.mod": "module dep\n",
          "dep/more/package.json": '{"dependencies": {"far": "file:../../far away"}}',
          "far away/package.json": "far\n",
          "app/go.mod": "replace dep => ../dep\n",
          ".tool-versions": "nodejs 22\n",
        },
        { git: false },
      );
      const before = tree(around);
      const command = "cat ../dep/go.mod ../far*/package.json ../.tool-versions; rm ../dep/go.mod ../far*/*";
      assert.equal(await outputOf(join(around, "app"), {}, command), "module dep\nfar\nnodejs 22\n");
      assert.deepEqual(tree(around), before);
    });

    for (const [how, setUp] of [
      ["a variable", (_, out) => setVariables({ CARGO_TARGET_DIR: out })],
      ["a link", (root, out) => symlinkSync(out, join(root, "target"))],
    ]) {
      it(`leaves no build behind in a folder that ${how} puts outside the project`, async () => {
        const [root, out] = [makeProject({ "Cargo.toml": "" }), makeProject({ built: "old\n" }, { git: false })];
        setVariables({ CARGO_TARGET_DIR: "" });
        setUp(root, out);
        const command = 'cd "$' + '{CARGO_TARGET_DIR:-target}" && cat built && echo new > built';
        for (const _ of ["first", "second"]) assert.equal(await outputOf(root, {}, command), "old\n");
        assert.deepEqual(tree(out), { built: "old\n" });
      });
    }

    it("resolves a workspace's package to its draft", async () => {
      const root = makeProject({
        ".gitignore": "node_modules\n",
        "packages/sum/index.js": "module.exports = 'original'",
        "packages/app/node_modules/nested/index.js": "module.exports = 'nested'",
        "packages/app/main.js": "console.log(require('@my/sum'), require('far'), require('nested'))",
        "node_modules/far/index.js": "module.exports = 'far'",
      });
      mkdirSync(join(root, "node_modules/@my"));
      symlinkSync(join(root, "packages/sum"), join(root, "node_modules/@my/sum"));
      const drafts = { "packages/sum/index.js": "module.exports = 'draft'" };
      assert.equal(await outputOf(root, drafts, `node ${root}/packages/app/main.js`), "draft far nested\n");
    });

    it("imports the draft of an editable Python install, and leaves its environment as it was", async function () {
      if (spawnSync("python3", ["-c", "import venv"]).status !== 0) this.skip();
      const root = makeProject({ ".gitignore": "env\n", "src/mine/__init__.py": "print('original')" });
      execFileSync("python3", ["-m", "venv", "--without-pip", "env"], { cwd: root });
      const site = execFileSync("env/bin/python", ["-c", "import site; print(site.getsitepackages()[0])"], {
        cwd: root,
      });
      putFiles(`${site}`.trim(), { "mine.pth": join(root, "src") });
      const tried = (flags) =>
        staged(place, root, { "src/mine/__init__.py": "print('draft')" }, async ({ run, whyBlind }) => [
          (await run(`env/bin/python -B ${flags} -c "import mine"`)).output,
          Boolean(await whyBlind()),
        ]);
      for (const flags of ["", "-I"]) assert.deepEqual(await tried(flags), ["draft\n", false]);
      const before = tree(root);
      const install = `env/bin/python -c "import site; open(site.getsitepackages()[0] + '/mine.pth', 'w')" && echo done`;
      assert.deepEqual([await outputOf(root, {}, install), tree(root)], ["done\n", before]);
    });

    it("lets nothing change the project's own dependencies", async () => {
      const root = makeProject({
        ".gitignore": "node_modules\n",
        "node_modules/a/x": "a\n",
        "node_modules/b/x": "b\n",
      });
      const before = tree(root);
      const command = "echo patched >> node_modules/b/x; cat node_modules/*/x; rm -r node_modules";
      assert.equal(await outputOf(root, { "node_modules/a/x": "draft\n" }, command), "draft\nb\npatched\n");
      assert.deepEqual(tree(root), before);
    });

    it("keeps old build output older than its source, and takes away a folder with its last file", async () => {
      const root = makeProject({ ".gitignore": "*.o\n", "a.c": "", "z.o": "", "pkg/only.py": "" });
      utimesSync(join(root, "z.o"), 1, 1);
      assert.equal(
        await outputOf(root, { "pkg/only.py": null }, "find z.o -mtime +1; test -d pkg || echo gone"),
        "z.o\ngone\n",
      );
    });

    it("reaches an ignored folder that is too large to copy, and is blind if that holds such code", async () => {
      const root = makeProject({ ".gitignore": "vendor\n", "vendor/loader.php": "loader", "vendor/big": "" });
      truncateSync(join(root, "vendor/big"), 30 * 2 ** 30);
      const seen = (drafts) =>
        staged(place, root, drafts, async ({ run, whyBlind }) => [
          (await run("cat vendor/*.php")).output,
          Boolean(await whyBlind()),
        ]);
      assert.deepEqual(
        [await seen({ "a.js": "" }), await seen({ "a.php": "" })],
        [
          ["loader", false],
          ["loader", isCopy],
        ],
      );
    });

    it("leads a build that names the project's folder to the drafts, and keeps its own path out of a generated file", async () => {
      const root = makeProject({ "a.txt": "a\n" });
      putFiles(root, { "build.sh": `cat ${root}/a.txt; pwd > made` });
      await staged(place, root, { "a.txt": "A\n" }, async ({ run, read }) =>
        assert.deepEqual([(await run("sh build.sh")).output, `${await read("made")}`], ["A\n", `${root}\n`]),
      );
    });

    for (const [name, command, limits, reason] of [
      ["hangs", (sleep) => sleep, { ms: 300 }, /still running after 0.3 seconds/],
      ["fills the disk", (sleep) => `head -c 300000000 /dev/zero > big; ${sleep}`, { bytes: 2e7 }, /filling the disk/],
      ["forks", (sleep) => `for i in $(seq 400); do ${sleep} & done; wait`, { threads: 50 }, /over 50 processes/],
    ]) {
      it(`ends a command that ${name}`, async function () {
        if (limits.threads && process.platform !== "linux") this.skip();
        const { command: sleep, count } = sleeper();
        const ran = await staged(place, makeProject(), {}, ({ run }) => run(command(sleep), limits));
        assert.match(ran.signs[0].text, reason);
        await until("its processes to end", () => count() === 0);
      });
    }

    it("is not ended for what another program writes", async () => {
      const root = makeProject();
      const other = join(tmpdir(), `filling-${process.pid}`);
      const others = [other, ...(existsSync("/dev/shm") ? [join("/dev/shm", basename(other))] : [])];
      const onOutput = () => {
        for (const file of others) writeFileSync(file, Buffer.alloc(6e7, 1));
      };
      const ran = await staged(place, root, {}, ({ run }) => run("echo begun; sleep 0.5", { bytes: 2e7, onOutput }));
      for (const file of others) rmSync(file);
      assert.deepEqual([ran.exitCode, ran.signs], [0, []]);
    });

    it("ends a daemon that a command leaves behind, and removes folders that it has locked", async () => {
      const { command, count } = sleeper();
      const daemon = `node -e "child_process.spawn('sh', ['-c', 'exec ${command}'], {detached: true, stdio: 'ignore'}).unref()"`;
      assert.equal(await outputOf(makeProject(), {}, `${daemon}; mkdir -p a/b; chmod 0 a; echo done`), "done\n");
      await until("the daemon to end", () => count() === 0);
    });
  });
}

describe("the stages of an editor that is gone", () => {
  it("are swept up, and no others", async () => {
    const [dead, alive] = [spawnSync(process.execPath, ["-v"]).pid, process.ppid].map((pid) =>
      join(tmpdir(), `task-contract-rehearsal-${pid}-left`),
    );
    for (const folder of [dead, alive]) putFiles(folder, { "a/b": "" });
    await sweepStages();
    assert.deepEqual([existsSync(dead), existsSync(alive)], [false, true]);
  });
});
