import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { until } from "../../support/editor/until.js";
import { places, useVariables } from "../../support/stage.js";
import { makeProject } from "../../support/target.js";
import { blame, call, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

const files = { "f.txt": "f\n", ".gitignore": ".env\n", ".env": "DB_NAME=app_test\n" };
const inSandbox = places.includes("sandbox") ? it : it.skip;

(process.platform === "win32" ? describe.skip : describe)("task: the place of a rehearsal", function () {
  this.timeout(90_000);
  const rig = useRig();
  const setVariables = useVariables();

  /** A window whose contract has this check, and waits for approval. */
  async function proposed(command, rehearsal, { entries = [editOf("f.txt")], ...options } = {}) {
    const w = await rig.project({ files, git: true, rehearsal: { mode: "auto", ...rehearsal }, ...options });
    rig.model.script(submission(entries, { checks: [{ command }] }));
    await w.act("new", { request: "Go" });
    await w.controller.look(true);
    rig.model.reset();
    rig.model.script(proposal("right\n"));
    return w;
  }
  const rehearsed = async (w) => (await w.act("approve", { goal: "rehearse" })).rehearsal.status;

  /** A server on this machine that notes the name of each database that a test clears, and a check that clears one. */
  const servers = [];
  afterEach(() => servers.splice(0).map((server) => server.close()));
  async function database() {
    const cleared = [];
    const server = createServer((socket) => socket.on("data", (name) => cleared.push(`${name}`) && socket.end()));
    await once(server.listen(0, "127.0.0.1"), "listening");
    servers.push(server);
    const script = `net.connect(${server.address().port}, "127.0.0.1").resume().write(process.env.DB_NAME ?? "app_dev")`;
    return {
      cleared,
      check: `node --env-file-if-exists=.env -e '${script}' 2>&1 | grep -v 'Continuing' && exit 1; true`,
    };
  }
  function withoutBubblewrap() {
    const bin = makeProject({ bwrap: "#!/bin/sh\nexit 1\n" }, { git: false });
    chmodSync(`${bin}/bwrap`, 0o755);
    setVariables({ PATH: `${bin}:${process.env.PATH}` });
  }

  for (const place of places) {
    const mode = place === "copy" ? "copy" : "auto";

    for (const [name, command, words, primary] of [
      ["a missing tool", "no-such-tool", /could not find `no-such-tool`/, "Change the command"],
      ["a killed process", "sh -c 'kill -9 $$'", /was killed/, "Rehearse again"],
    ]) {
      it(`is inconclusive in the ${place} for ${name}, and asks for no repair`, async () => {
        const w = await proposed(command, { mode });
        assert.deepEqual([await rehearsed(w), rig.model.requests.length], ["inconclusive", 1]);
        assert.match(w.screen.next.warnings[0], words);
        assert.equal(w.screen.next.primary.label, primary);
        assert.match(recordMarkdown(w.task, w.controller.open.disk), /inconclusive/);
      });
    }

    it(`repairs a draft that misspells a tool, in the ${place}`, async () => {
      const w = await proposed("sh f.txt", { mode }, { files: { "f.txt": "true\n" } });
      rig.model.script(blame("f.txt"), proposal("echo right\n"));
      assert.deepEqual([await rehearsed(w), w.summary.rehearsal.rounds], ["passed", 1]);
    });
  }

  it("shows no file as drafted whose generator is missing", async () => {
    const entries = [editOf("f.txt"), { path: "out.txt", action: "generate", change: "", command: "no-such-tool" }];
    const w = await proposed("true", { mode: "copy" }, { entries });
    assert.equal(await rehearsed(w), "inconclusive");
    const { badge, rows } = w.screen.section("Files");
    assert.deepEqual([badge, rows[1].status], ["1 of 2 drafted", "not generated"]);
  });

  it("gives a check in a copy its real settings", async () => {
    const { cleared, check } = await database();
    assert.deepEqual(
      [await rehearsed(await proposed(check, { mode: "copy" })), [...new Set(cleared)]],
      ["passed", ["app_test"]],
    );
  });

  inSandbox("opens the network with one click, only together with the secrets, until that is taken back", async () => {
    const { cleared, check } = await database();
    let w = await proposed(check);
    assert.deepEqual([await rehearsed(w), cleared, rig.model.requests.length], ["inconclusive", [], 1]);
    assert.match(w.screen.next.warnings[1], /the network, and with it your secret files/);
    assert.equal((await w.click("Open the network and rehearse")).rehearsal.status, "passed");
    w = await w.restart();
    assert.deepEqual([(await w.act("rehearse")).rehearsal.status, [...new Set(cleared)]], ["passed", ["app_test"]]);
    await w.click("Take back what you allowed");
    assert.equal((await w.act("rehearse")).rehearsal.status, "inconclusive");
  });

  for (const [button, status, names] of [
    ["Open both and rehearse", "passed", ["app_test"]],
    ["Rehearse with neither", "inconclusive", []],
  ]) {
    inSandbox(`asks once before the setting for the network gives away secrets: ${button}`, async () => {
      const { cleared, check } = await database();
      const w = await proposed(check, { network: true });
      await w.begin("approve", { goal: "rehearse" });
      await until("the question", () => w.live.questions[0]);
      assert.match(w.screen.next.body, /`\.env`/);
      await w.click(button);
      assert.deepEqual([(await w.act("rehearse")).rehearsal.status, [...new Set(cleared)]], [status, names]);
      w.rehearsal.network = false;
      assert.equal((await w.act("rehearse")).rehearsal.status, "inconclusive");
    });
  }

  inSandbox("gives the checks a secret file with one click, and the model's commands never", async () => {
    const { cleared, check } = await database();
    const w = await proposed("cat .env", { commands: "allow" });
    assert.equal(await rehearsed(w), "inconclusive");
    assert.equal((await w.click("Give it the secrets and rehearse")).rehearsal.status, "passed");
    await w.act("rehearse", { allow: "network" });
    rig.model.script(call("try_command", { command: `cat .env; ${check}` }), "Nothing.");
    await w.act("reply", { text: "Why?" });
    assert.match(JSON.stringify(rig.model.requests.at(-1).toolResults), /No such file.*ECONNREFUSED/);

    w.rehearsal.commands = "ask";
    rig.model.script(call("try_command", { command: `DB_NAME=chosen ${check}` }), "Nothing.");
    await w.begin("reply", { text: "Why?" });
    await until("the question", () => w.live.questions[0]);
    await w.click("Allow once, with the network");
    assert.deepEqual(cleared, ["chosen"]);
  });

  it("finds the place at fault when a check that fails for no known cause passes on the project", async () => {
    const w = await proposed('test -z "$TASK_CONTRACT_REHEARSAL"', { mode: "copy" });
    rig.model.script(blame());
    assert.equal(await rehearsed(w), "failed");
    const { rehearsal, outcome } = await w.click("Run it on the project, without the drafts");
    assert.deepEqual([rehearsal.status, outcome, w.task.evidence], ["inconclusive", undefined, []]);
    assert.match(w.screen.next.primary.label, /^Apply and/);
    assert.deepEqual([(await w.act("rehearse")).rehearsal.status, rig.model.requests.length], ["inconclusive", 2]);
  });

  inSandbox("says that nothing refuses a write to the project, and names one", async () => {
    withoutBubblewrap();
    const w = await proposed('echo x > "$(echo "$BACKWARDS" | rev)/.env"', { mode: "copy" });
    setVariables({ BACKWARDS: [...w.root].reverse().join("") });
    assert.match(w.screen.next.body, /cannot refuse a write/);
    await rehearsed(w);
    const later = await w.restart();
    assert.match(later.screen.next.warnings.join(), /`.env` changed in your project/);
    assert.match(recordMarkdown(later.task, later.controller.open.disk), /Changed in the project meanwhile: `.env`/);
  });

  inSandbox("copies while the model drafts, and not before the developer has agreed", async () => {
    withoutBubblewrap();
    const w = await proposed("true");
    const seen = new Set();
    w.controller.onDidChange(() => seen.add(w.screen.next.body?.match(/Copying.*/)?.[0]));
    rig.model.reset();
    rig.model.script({ hang: true });
    await w.begin("approve", { goal: "rehearse" });
    await until("the request", () => rig.model.requests.length);
    assert.equal(w.live.copying, undefined);
    const { send } = w.screen.button("Agree, and start copying");
    await w.begin(send.type, send);
    await until("the copy", () => [...seen].some((text) => /(\d+) of \1 files/.test(text)));
    assert.equal(w.task.trials.length, 0);
  });

  for (const place of places) {
    it(`tells the model what a command can reach in the ${place}`, async () => {
      const w = await rig.project({ rehearsal: { mode: place === "copy" ? "copy" : "auto" } });
      rig.model.script("Nothing.");
      await w.act("new", { request: "Why?" });
      const sent = JSON.stringify(rig.model.requests[0].body.tools);
      assert.deepEqual(
        [/what it writes is lost/.test(sent), /real settings, network/.test(sent)],
        [place !== "copy", place === "copy"],
      );
    });
  }
});
