import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sweepStages } from "../../../src/workspace/rehearsal/scratch.ts";
import { until } from "../../support/editor/until.js";
import { places, sleeper, staged, stageFolders } from "../../support/stage.js";
import { git, makeProject, putFiles } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

for (const place of process.platform === "win32" ? [] : places) {
  describe(`a stage in the ${place}`, function () {
    this.timeout(60_000);
    const outputOf = (root, drafts, command, options) =>
      staged(place, root, drafts, async ({ run }) => (await run(command)).output, options);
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
      const top = makeProject({ "app/a.txt": "a\n", "lib/l.txt": "l\n", "lib/.env": "CANARY\n" });
      assert.equal(
        await outputOf(join(top, "app"), { "a.txt": "A\n" }, "cat a.txt ../lib/l.txt ../lib/.env"),
        "A\nl\n",
      );
    });

    it("empties secret and .clineignore'd files, also ignored ones, and leaves dependencies whole", async () => {
      const secrets = [".env", "local/prod.env", ".secrets/token", "notes/plan.md", "deep/private.txt"];
      const root = makeProject({
        ...Object.fromEntries(secrets.map((path) => [path, "CANARY\n"])),
        ".gitignore": ".env\nlocal\nnode_modules\n",
        ".clineignore": "notes/\nnode_modules/\nopened.txt\n",
        "deep/.clineignore": "private.txt\n",
        "opened.txt": "opened\n",
        "node_modules/ca/cacert.pem": "certificate\n",
      });
      symlinkSync(".env", join(root, "link"));
      git(root, "remote", "add", "origin", "https://me:CANARY-in-address@example.invalid/x.git");
      const command = `cat ${secrets.join(" ")} link .git/config 2>&1 | grep -c CANARY; cat opened.txt node_modules/ca/*`;
      assert.equal(
        await outputOf(root, {}, command, { target: { readable: ["opened.txt"] } }),
        "0\nopened\ncertificate\n",
      );
    });

    it("leaves a test's secret file whole only while it is as committed", async () => {
      const root = makeProject({ "tests/a/.env": "fixture\n", "tests/b/.env": "old\n", ".env.test": "CANARY\n" });
      putFiles(root, { "tests/b/.env": "CANARY\n", "tests/c/.env": "CANARY\n" });
      assert.equal(await outputOf(root, {}, "cat tests/*/.env .env.test"), "fixture\n");
    });

    it("passes on no key, by its name or its value", async () => {
      const variables = {
        SOME_API_KEY: "CANARY",
        DB: "postgres://me:CANARY-9f8e7d@db/x",
        MINE: "CANARY-own-key",
        PLAIN: "seen",
      };
      Object.assign(process.env, variables);
      const options = { target: { ownKeys: async () => ["CANARY-own-key"] } };
      const output = await outputOf(makeProject(), {}, "env | grep -c CANARY; echo $PLAIN", options).finally(() => {
        for (const name of Object.keys(variables)) delete process.env[name];
      });
      assert.equal(output, "0\nseen\n");
    });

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

    it("imports the draft of an editable Python install, or says that it cannot", async function () {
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
      assert.deepEqual(await tried(""), ["draft\n", false]);
      assert.deepEqual(await tried("-I"), place === "copy" ? ["original\n", true] : ["draft\n", false]);
    });

    it("never puts a draft into the project's own dependencies", async () => {
      const root = makeProject({ ".gitignore": "node_modules\n", "node_modules/dep/index.js": "original" });
      const seen = await outputOf(root, { "node_modules/dep/index.js": "draft" }, "cat node_modules/dep/*").catch(
        () => "refused",
      );
      assert.deepEqual(
        [seen, tree(root)["node_modules/dep/index.js"]],
        [place === "copy" ? "refused" : "draft", "original"],
      );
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
      truncateSync(join(root, "vendor/big"), 3 * 2 ** 30);
      const seen = (drafts) =>
        staged(place, root, drafts, async ({ run, whyBlind }) => [
          (await run("cat vendor/*.php")).output,
          Boolean(await whyBlind()),
        ]);
      assert.deepEqual(
        [await seen({ "a.js": "" }), await seen({ "a.php": "" })],
        [
          ["loader", false],
          ["loader", place === "copy"],
        ],
      );
    });

    it("is blind only in a copy whose build names the project's folder", async () => {
      const root = makeProject();
      putFiles(root, { "go.work": `use ${root}/lib\n` });
      const why = await staged(place, root, {}, ({ whyBlind }) => whyBlind());
      assert.equal(why, place === "copy" ? "go.work names the project's own folder" : undefined);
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
        assert.match(ran.trouble, reason);
        await until("its processes to end", () => count() === 0);
      });
    }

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
