import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { findPlace } from "../../../src/workspace/rehearsal/place.ts";
import { staged } from "../../support/stage.js";
import { git, makeProject, putFiles } from "../../support/target.js";

// Every file and server that these commands reach for is set up here.
(process.platform === "linux" ? describe : describe.skip)("the sandbox", function () {
  this.timeout(60_000);
  const ran = (command, options, root = makeProject()) =>
    staged("sandbox", root, {}, ({ run }) => run(command), options);
  const before = { ...process.env };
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
    const secrets = [
      ".ssh/id_ed25519",
      ".aws/credentials",
      ".npmrc",
      ".config/gh/hosts.yml",
      "Documents/diary.txt",
    ].concat([".cargo/credentials.toml", ".local/share/keyrings/login", ".cache/huggingface/token", ".fly/config.yml"]);
    const home = makeProject(
      {
        ...Object.fromEntries(secrets.map((path) => [path, "CANARY\n"])),
        ".m2/settings.xml":
          "<settings><mirrors>mirror</mirrors><servers><password>CANARY</password></servers></settings>\n",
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
    const root = makeProject({ ".env": "CANARY\n" });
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

  it("names the setting when a command fails for want of the network", async () => {
    const command = "echo 'getaddrinfo EAI_AGAIN registry.example.invalid'; exit 1";
    assert.match((await ran(command)).trouble, /taskContract.rehearsal.network/);
    assert.equal((await ran(command, { network: true })).trouble, undefined);
    assert.equal((await ran("echo 'ok 1 - retries on EAI_AGAIN'; exit 1")).trouble, undefined);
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

  for (const [name, script, remedy] of [
    ["is missing", undefined, /Install bubblewrap 0.11/],
    ["is too old", "echo 'bwrap: Unknown option --overlay-src' >&2", /Unknown option.*Install bubblewrap 0.11/],
    ["may not make a namespace", "echo 'bwrap: setting up uid map: Permission denied' >&2", /AppArmor/],
  ]) {
    it(`gives way to a copy, with the remedy, when bubblewrap ${name}`, async () => {
      const bin = join(makeProject({}, { git: false }), "bin");
      mkdirSync(bin);
      if (script) putFiles(bin, { bwrap: `#!/bin/sh\n${script}\nexit 1\n` });
      if (script) chmodSync(join(bin, "bwrap"), 0o755);
      process.env.PATH = bin;
      const { kind, why } = await findPlace(bin, {});
      assert.equal(kind, "copy");
      assert.match(why, remedy);
    });
  }
});
