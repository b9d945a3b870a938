import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { until } from "../../support/agent.js";
import { places, sleeper, stageFolders } from "../../support/stage.js";
import { putFiles } from "../../support/target.js";
import { tree, useRig } from "../../support/task-rig.js";

const hostScript = fileURLToPath(new URL("../../support/controller-host.js", import.meta.url));
const posix = process.platform === "win32" ? it.skip : it;

describe("task: real kills", () => {
  const rig = useRig();
  const session = { route: "session" };
  const hosts = [];
  afterEach(() => Promise.all(hosts.splice(0).map((host) => host.kill())));

  /** Hands the window's task to a process of its own. `outcome` is undefined if that died first. */
  async function inHost(w, intent, { fatalStep, blocks, rehearsal } = {}) {
    await w.controller.dispose();
    const { stateDir } = rig.runtime;
    const input = {
      roots: [w.root],
      storage: w.storage,
      stateDir,
      model: rig.modelSettings,
      intent,
      fatalStep,
      rehearsal,
    };
    const limit = blocks ? ["/bin/sh", "-c", `ulimit -f ${blocks}; exec "$@"`, "sh"] : [];
    const [command, ...args] = [...limit, process.execPath, hostScript, JSON.stringify(input)];
    const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
    const exited = once(child, "exit");
    const kill = () => {
      child.kill("SIGKILL");
      return exited;
    };
    hosts.push({ kill });
    const printed = once(createInterface(child.stdout), "line").then(([line]) => JSON.parse(line));
    return { kill, pid: child.pid, outcome: await Promise.race([printed, exited.then(() => undefined)]) };
  }

  for (const place of places) {
    posix(`of the host in a rehearsal: the ${place} goes with its processes, and the drafts stay`, async () => {
      const { command, count } = sleeper();
      const daemon = `node -e "child_process.spawn('sh', ['-c', 'exec ${command}'], {detached: true, stdio: 'ignore'})"`;
      const w = await rig.approved({ checks: [`\`${daemon}\``] });
      await w.draft("b\n");
      const host = await inHost(w, { type: "rehearse" }, { rehearsal: { mode: place === "copy" ? "copy" : "auto" } });
      await until(() => count() === 1 && stageFolders(host.pid).length === 1);
      await host.kill();
      await until(() => count() === 0 && stageFolders(host.pid).length === 0);
      const { summary } = await w.another();
      assert.deepEqual([summary.files[0].status, summary.busy, w.read()], ["proposed", false, "a\n"]);
      assert.match(summary.notice, /ended when the editor closed/);
    });
  }

  it("of the worker: the step ends with its cause, a waiting proposal stays, and a retry works", async () => {
    const w = await rig.approved();
    rig.model.script({ text: "Working", hang: true });
    await w.begin("authorize", session);
    await until(() => rig.model.requests.length);
    process.kill(rig.runtime.agent.pid(), "SIGKILL");
    assert.match((await w.idle()).notice, /worker stopped unexpectedly.*f\.txt is as it was/);
    assert.deepEqual([w.statuses, rig.model.requests.length], [["todo"], 1]);
    await w.propose("b\n");
    process.kill(rig.runtime.agent.pid(), "SIGKILL");
    await until(() => rig.runtime.agent.pid() === undefined);
    await w.act("apply");
    assert.equal(w.read(), "b\n");
  });

  it("of the host in a session: its lock clears, its worker ends, and the step is not restarted", async () => {
    const first = await rig.approved();
    rig.model.script({ hang: true });
    const host = await inHost(first, { type: "authorize", ...session });
    await until(() => rig.model.requests.length);
    const w = await first.another();
    await w.refuses(/Another window/, "stop");
    await host.kill();
    await w.controller.look();
    assert.equal(w.summary.notice, "The session ended when the editor closed. f.txt is as it was.");
    await rig.model.requests[0].closed;
    assert.deepEqual([w.statuses, w.summary.busy, rig.model.requests.length], [["todo"], false, 1]);
  });

  it("of the host in a check: the earlier pass is void", async () => {
    const files = { "check.cjs": "" };
    const first = await rig.approved({ files, modify: [], checks: ["`node check.cjs`"] });
    assert.equal((await first.act("runChecks")).outcome, "PASS");
    putFiles(first.root, { "check.cjs": "require('fs').writeFileSync('started', ''); setTimeout(() => {}, 20_000)" });
    const host = await inHost(first, { type: "runChecks" });
    await until(() => first.read("started") !== null);
    await host.kill();
    const w = await first.another();
    assert.deepEqual([w.checks, w.summary.outcome], [["pending"], "READY FOR CHECK"]);
    assert.match(w.summary.notice, /gave no result/);
  });

  for (const [type, from, to] of [
    ["apply", ["a\n", "proposed"], ["b\n", "written"]],
    ["undo", ["b\n", "kept"], ["a\n", "todo"]],
  ]) {
    it(`of the host in each change to the disk of ${type}: the file is whole, and the disk decides`, async () => {
      const first = await rig.approved();
      await (type === "apply" ? first.propose("b\n") : first.writeAndKeep("b\n").then(() => first.act("accept")));
      const { file } = first.controller.open.journal;
      const journal = readFileSync(file);
      const intent = { type, path: "f.txt" };
      const found = [];
      // The last step is the sync of the line that records the write.
      for (let fatalStep = 1; fatalStep <= 6; fatalStep++) {
        writeFileSync(file, journal);
        putFiles(first.root, { "f.txt": from[0] });
        assert.equal((await inHost(first, intent, { fatalStep })).outcome, undefined);
        const w = await first.another();
        found.push([tree(w.root), w.statuses]);
        if (w.read() === from[0]) await w.act(type, intent);
        assert.deepEqual([w.read(), w.task.changes.length], [to[0], type === "apply" ? 1 : 2]);
        await w.controller.dispose();
      }
      const expected = [from, from, from, from, to, to].map(([text, status]) => [{ "f.txt": text }, [status]]);
      assert.deepEqual(found, expected);
    });
  }

  const [start, end] = [
    { "f.txt": "f\n", "g.txt": "g\n", "h.txt": "h\n" },
    { "f.txt": "F\n", "g.txt": "G\n", "h.txt": "H\n" },
  ];
  for (const [type, from, to] of [
    ["applyAll", start, end],
    ["undo", end, start],
  ]) {
    for (const isEdited of [false, true]) {
      it(`of the host between the files of ${type}: the batch is ${isEdited ? "taken back if a file has been edited since" : "finished"}`, async () => {
        const first = await rig.approved({ files: start, modify: Object.keys(start) });
        await first.draft(...Object.values(end));
        if (type === "undo") await first.act("applyAll");
        // The announcement takes two steps, staging five, and the first file one.
        assert.equal((await inHost(first, { type }, { fatalStep: 9 })).outcome, undefined);
        assert.deepEqual([first.read("f.txt"), first.read("g.txt")], [to["f.txt"], from["g.txt"]]);
        const edit = isEdited && { "h.txt": "mine\n" };
        putFiles(first.root, edit || {});
        const w = await first.another();
        assert.deepEqual(tree(w.root), edit ? { ...from, ...edit } : to);
        if (!edit) assert.deepEqual(new Set(w.statuses), new Set([type === "undo" ? "todo" : "kept"]));
      });
    }
  }

  for (const [what, blocks, reason] of [
    ["the file", 64, /f\.txt could not be written/],
    ["the journal", 1, /journal could not be written/],
  ]) {
    posix(`loses nothing when there is no room for ${what}`, async () => {
      const first = await rig.approved();
      const large = "A line of thirty characters..\n".repeat(5000);
      await first.propose(large);
      const host = await inHost(first, { type: "apply" }, { blocks });
      assert.match(host.outcome.refusal, reason);
      await host.kill();
      const w = await first.another();
      assert.deepEqual([tree(w.root), w.statuses], [{ "f.txt": "a\n" }, ["proposed"]]);
      await w.act("apply");
      assert.equal(w.read(), large);
    });
  }
});
