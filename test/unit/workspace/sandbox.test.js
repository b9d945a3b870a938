import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { faultIn } from "../../../src/workspace/rehearsal/faults.ts";
import { findPlace } from "../../../src/workspace/rehearsal/place.ts";
import { complaintOf } from "../../../src/workspace/rehearsal/probe.ts";
import { remedyFor } from "../../../src/workspace/rehearsal/sandbox/bubblewrap.ts";
import { sandboxes, staged, useVariables } from "../../support/stage.js";
import { git, makeProject, putFiles } from "../../support/target.js";

// Every file and server that these commands reach for is set up here.
for (const place of sandboxes)
  describe(`the ${place}`, function () {
    this.timeout(60_000);
    const ran = (command, options, root = makeProject()) => staged(place, root, {}, ({ run }) => run(command), options);
    const before = { ...process.env };
    const setVariables = useVariables();
    const cleanUp = [];
    afterEach(() => {
      Object.assign(process.env, { HOME: before.HOME, PATH: before.PATH });
      for (const step of cleanUp.splice(0)) step();
    });

    /** A folder that is not temporary, so that the sandbox shows it if this checkout is outside the home folder. */
    function lastingFolder() {
      const folder = mkdtempSync(join(import.meta.dirname, "../../../node_modules/.canary-"));
      cleanUp.push(() => rmSync(folder, { recursive: true }));
      return folder;
    }

    async function listening(...address) {
      const server = createServer((socket) => socket.end()).listen(...address);
      await once(server, "listening");
      cleanUp.push(() => server.close());
      return server.address();
    }
    const connecting = (address) =>
      `node -e 'net.connect(${JSON.stringify(address)}).on("connect", () => console.log("reached")).on("error", () => console.log("refused"))'`;

    it("shows the home folder's toolchains, and none of its credentials or other files", async () => {
      const secrets = [".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", "Documents/diary.txt"].concat([
        ".cargo/credentials.toml",
        ".local/share/keyrings/login",
        ".cache/huggingface/token",
        ".fly/config.yml",
      ]);
      const home = makeProject(
        {
          ...Object.fromEntries(secrets.map((path) => [path, "CANARY\n"])),
          ".m2/settings.xml":
            "<settings><mirrors>mirror</mirrors><servers><password>CANARY</password></servers></settings>\n",
          ".npmrc": "//registry.invalid/:_authToken=CANARY\n",
          ".cargo/config.toml": 'token = "CANARY"\n',
          ".cargo/registry/crate": "crate\n",
          ".fly/bin/fly": "",
          ".local/bin/own": "",
          ".local/lib/own": "",
          "tools/sdk/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"\n',
          "tools/sdk/lib/data": "tool\n",
        },
        { git: false },
      );
      chmodSync(join(home, "tools/sdk/bin/tool"), 0o755);
      symlinkSync(join(home, "tools/sdk"), join(home, "tools/current"));
      const bins = ["tools/current/bin", ".fly/bin", ".local/bin"].map((folder) => join(home, folder));
      Object.assign(process.env, { HOME: home, PATH: [...bins, before.PATH].join(":") });
      const { output } = await ran(
        "grep -r CANARY ~; tool; cat ~/.cargo/registry/crate; grep -c mirror ~/.m2/settings.xml",
      );
      assert.equal(output, "tool\ncrate\n1\n");
    });

    it("lets caches and /tmp be written and throws that away, and refuses other writes", async () => {
      const [home, other] = [makeProject({ ".cache/go-build/old": "" }, { git: false }), lastingFolder()];
      process.env.HOME = home;
      const { output } = await ran(
        `touch ~/.cache/go-build/new ~/new /tmp/new && echo written; touch ${other}/new 2>/dev/null`,
      );
      const left = [`${home}/.cache/go-build/new`, `${home}/new`, `${other}/new`].filter(existsSync);
      assert.deepEqual([output, left], ["written\n", []]);
    });

    it("hides our storage, wherever it is", async () => {
      const root = makeProject();
      for (const storage of [lastingFolder(), join(root, "storage")]) {
        putFiles(storage, { "journal.jsonl": "CANARY\n" });
        assert.equal((await ran(`cat ${storage}/* 2>/dev/null`, { storage }, root)).output, "");
      }
    });

    it("cannot take its mounts away", async () => {
      const root = makeProject({ ".gitignore": ".env", ".env": "CANARY\n" });
      const { output } = await ran(`cd /; umount -l ${root}; umount -l /tmp; cat ${root}/.env`, {}, root);
      assert.doesNotMatch(output, /CANARY/);
    });

    it("reaches no socket of the host's", async () => {
      const root = makeProject();
      for (const folder of [root, makeProject({}, { git: false }), lastingFolder()]) {
        const path = await listening(join(folder, "s"));
        assert.equal((await ran(connecting(path), {}, root)).output, "refused\n", path);
      }
    });

    it("has a loopback of its own, and the host's only once the network is opened", async () => {
      const { port } = await listening(0, "127.0.0.1");
      const command = connecting({ port, host: "127.0.0.1" });
      assert.deepEqual(
        [(await ran(command)).output, (await ran(command, { network: true })).output],
        ["refused\n", "reached\n"],
      );
      const own = `node -e 'net.createServer().listen(${port}, "127.0.0.1", () => process.exit(7))'`;
      assert.equal((await ran(own)).exitCode, 7);
    });

    const cureFor = async (...given) => faultIn(await ran(...given))?.cure;

    it("is at fault when a command fails for want of the network, which no package manager waits for", async () => {
      const command = "echo 'getaddrinfo EAI_AGAIN registry.example.invalid'; exit 1";
      assert.equal(await cureFor(command), "network");
      assert.equal(await cureFor(command, { network: true }), undefined);
      assert.equal(await cureFor("echo 'ok 1 - retries on EAI_AGAIN'; exit 1"), undefined);
      assert.equal((await ran("echo $pnpm_config_fetch_retries $PIP_RETRIES")).output, "0 0\n");
    });

    it("is at fault when a test cannot reach the host's server, also if it then skips without a word", async () => {
      const { port } = await listening(0, "127.0.0.1");
      const root = makeProject({ "test.js": `require("net").connect(${port}, "127.0.0.1").on("error", () => {})` });
      assert.equal(await cureFor(`node -e 'net.connect(${port}, "127.0.0.1")'`), "network");
      assert.match(faultIn(await ran("node test.js", {}, root)).text, new RegExp(`port ${port}.*skipped`));
      // A test of what happens when nothing listens.
      assert.equal(
        await cureFor(`node -e 'net.connect(9, "127.0.0.1").on("error", () => console.log("as expected"))'`),
        undefined,
      );
    });

    function withSecrets() {
      const uncommitted = [".env", "local/prod.env", ".secrets/token", "notes/plan.md", "deep/private.txt"];
      const root = makeProject({
        ...Object.fromEntries(uncommitted.map((path) => [path, "CANARY\n"])),
        ".gitignore": ".env\nlocal\n.secrets\nnode_modules\n",
        ".clineignore": "notes/\nnode_modules/\nopened.txt\n",
        "deep/.clineignore": "private.txt\n",
        ".env.test": "committed\n",
        "opened.txt": "opened\n",
        "node_modules/ca/cacert.pem": "certificate\n",
      });
      putFiles(root, { ".env.test": "CANARY\n" });
      symlinkSync(".env", join(root, "link"));
      git(root, "remote", "add", "origin", "https://me:CANARY-in-address@example.invalid/x.git");
      setVariables({ SOME_API_KEY: "CANARY-9f8e7d6c", DB: "postgres://me:CANARY-9f8e7d@db/x" });
      return { root, count: `{ cat ${uncommitted.join(" ")} .env.test link .git/config; env; } 2>&1 | grep -c CANARY` };
    }

    it("leaves out secrets and what .clineignore names, and has a committed secret file as it was committed", async () => {
      const { root, count } = withSecrets();
      const command = `${count}; test -e .env || cat .env.test opened.txt node_modules/ca/*`;
      const { output } = await ran(command, { target: { readable: ["opened.txt"] } }, root);
      assert.equal(output, "0\ncommitted\nopened\ncertificate\n");
    });

    it("has them all once the developer allows it", async () => {
      const { root, count } = withSecrets();
      assert.equal((await ran(count, { secrets: true }, root)).output, "10\n");
    });

    it("is at fault when a command misses a secret file or a variable", async () => {
      const root = makeProject({ ".gitignore": ".env", ".env": "DATABASE_URL=x\n" });
      for (const command of ["cat .env", "echo 'DATABASE_URL is not set'; exit 1"])
        assert.equal(await cureFor(command, {}, root), "secrets");
      assert.equal(
        await cureFor("echo 'injecting env (0) from .env'; echo process.env is undefined; exit 1", {}, root),
        undefined,
      );
    });

    it("shows a folder beside the project without its secrets, and none that only a draft or a committed link names", async () => {
      const beside = (files) => makeProject({ "package.json": "{}\n", ...files }, { git: false });
      const [named, drafted, linked] = [
        beside({ ".env": "CANARY\n" }),
        beside(),
        makeProject({ diary: "CANARY\n" }, { git: false }),
      ];
      const root = makeProject({ "package.json": `"lib": "file:../${basename(named)}"` });
      symlinkSync(linked, join(root, "dist"));
      git(root, "add", "-A");
      git(root, "commit", "-qm", "Link");
      await staged(place, root, { "go.mod": `replace a => ../${basename(drafted)}` }, async ({ run }) => {
        assert.equal((await run(`cat ${named}/* ${named}/.env dist/diary 2>/dev/null`)).output, "{}\n");
        assert.equal(faultIn(await run(`cat ../${basename(drafted)}/package.json`)).cure, "copy");
      });
    });

    it("runs the tool that a link on PATH leads to, through other links and with its own Python", async () => {
      const script = (text) => `#!/bin/sh\n${text}\n`;
      const files = {
        "apps/node22/bin/mine": script('cat "$(dirname "$(readlink -f "$0")")/../lib/data"'),
        "apps/node22/lib/data": "linked\n",
        "apps/poet/venv/pyvenv.cfg": "",
        "apps/poet/venv/bin/poet": script('exec "$(dirname "$(readlink -f "$0")")/python"'),
        "pythons/3/bin/python": script("echo python"),
        "Downloads/alone": script("echo alone"),
        "Downloads/diary": "CANARY\n",
        "bin/.keep": "",
      };
      const home = makeProject(files, { git: false });
      for (const path of Object.keys(files)) chmodSync(join(home, path), 0o755);
      for (const [link, to] of [
        ["apps/current", "apps/node22"],
        ["bin/mine", "apps/current/bin/mine"],
        ["bin/poet", "apps/poet/venv/bin/poet"],
        ["apps/poet/venv/bin/python", "pythons/3/bin/python"],
        ["bin/alone", "Downloads/alone"],
      ])
        symlinkSync(join(home, to), join(home, link));
      setVariables({ HOME: home, PATH: `${home}/bin:${before.PATH}` });
      assert.equal((await ran("mine; poet; alone; grep -r CANARY ~")).output, "linked\npython\nalone\n");
    });

    it("reaches the history of a linked work tree, and dependencies that are linked in", async () => {
      const main = makeProject({ "node_modules/dep/index.js": "dep\n", "other.txt": "" });
      const root = join(makeProject({}, { git: false }), "tree");
      git(main, "worktree", "add", "-q", "--no-checkout", root);
      symlinkSync(join(main, "node_modules"), join(root, "node_modules"));
      assert.equal(
        (await ran(`git log --format=%s; cat node_modules/dep/*; ls ${main}`, {}, root)).output,
        "Start\ndep\nnode_modules\n",
      );
    });
  });

(process.platform === "linux" ? describe : describe.skip)("looking for the sandbox", () => {
  const setVariables = useVariables();

  for (const [name, script, remedy] of [
    ["is missing", undefined, /apt install bubblewrap/],
    ["may not make a namespace", "echo 'bwrap: setting up uid map: Permission denied' >&2", /uid map.*user namespaces/],
  ]) {
    it(`gives way to a copy, with the remedy, when bubblewrap ${name}`, async () => {
      const bin = join(makeProject({}, { git: false }), "bin");
      mkdirSync(bin);
      if (script) putFiles(bin, { bwrap: `#!/bin/sh\n${script}\nexit 1\n` });
      if (script) chmodSync(join(bin, "bwrap"), 0o755);
      setVariables({ PATH: script ? `${bin}:${process.env.PATH}` : bin });
      const { kind, why, guard } = await findPlace(bin, {});
      assert.deepEqual([kind, guard], ["copy", undefined]);
      assert.match(why, remedy);
    });
  }

  for (const [system, kernel, hasAppArmor, complaint, remedy] of [
    ["Ubuntu 22.04", "5.15.0-122-generic", false, undefined, /install bubblewrap\.$/],
    ["Ubuntu 24.04", "6.8.0-45-generic", true, undefined, /install bubblewrap\. Then AppArmor/],
    ["Ubuntu 24.04 with no profile", "6.8.0-45-generic", true, "bwrap: loopback: Operation not permitted", /^AppArmor/],
    ["WSL 2", "5.15.153.1-microsoft-standard-WSL2", false, undefined, /install bubblewrap\.$/],
    [
      "WSL 2 on a Windows disk",
      "6.6.87.2-microsoft-standard-WSL2",
      false,
      "mount: merged: wrong fs type",
      /not under \/mnt/,
    ],
    ["WSL 1", "4.4.0-19041-Microsoft", false, undefined, /WSL 1/],
  ])
    it(`has the right advice for ${system}`, () => assert.match(remedyFor(complaint, { kernel, hasAppArmor }), remedy));

  it("takes a test that was cut short for no answer", () =>
    assert.rejects(complaintOf(["/bin/sleep", "600"], 1), /gave no answer/));
});
