import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { builtInEnvelope } from "../../../src/tcaf/built-in.ts";
import { until } from "../../support/agent.js";
import { makeProject } from "../../support/target.js";
import { contract, useRig } from "../../support/task-rig.js";
import { envelopeFor, runnerWith } from "../../unit/tcaf/fixtures.js";

describe("a task's envelope", () => {
  const rig = useRig();
  const request = "--fix it, 文档";
  const prompts = () => rig.model.requests.map(({ prompt }) => prompt);
  const scratchFile = () => join(makeProject({}, { git: false }), "runs.jsonl");

  const sources = {
    "built-in": () => ({ typed: request, envelope: builtInEnvelope(request) }),
    runner: (root) => ({ typed: request, envelope: envelopeFor(root, { request }) }),
    pasted: (root) => ({ typed: envelopeFor(root, { request }), envelope: envelopeFor(root, { request }) }),
  };
  for (const [source, given] of Object.entries(sources)) {
    it(`${source}: reaches the model unchanged in every step, with that step's marker`, async () => {
      const log = scratchFile();
      const window = await rig.project({ runner: runnerWith(`--log=${log}`) });
      const { typed, envelope } = given(window.root);
      rig.model.script(contract());
      await window.act("new", { request: typed, builtIn: source === "built-in" });
      await window.act("approve");
      await window.writeAndKeep("b\n");
      rig.model.script("1. MET — it is b\nVerdict: PASS");
      await window.act("validate", { route: "session" });

      const steps = ["INSPECT", "WRITE f.txt", "VALIDATE"];
      assert.deepEqual(
        prompts(),
        steps.map((step) => `${envelope}\nTCAF CLINE STEP: ${step}`),
      );
      assert.deepEqual([window.task.source, window.task.request], [source, request]);
      const runs = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").length : 0;
      assert.equal(runs, source === "runner" ? 1 : 0);
    });
  }

  for (const format of ["md", "json"]) {
    it(`pasted as ${format} with another step's marker, gets only ours`, async () => {
      const window = await rig.project();
      const envelope = envelopeFor(window.root, { format }).replaceAll("\n", "\r\n");
      rig.model.script(contract());
      await window.act("new", { request: `${envelope}\r\nTCAF CLINE STEP: WRITE f.txt\r\n` });
      assert.deepEqual(prompts(), [`${envelope}\r\nTCAF CLINE STEP: INSPECT`]);
      assert.ok(!rig.model.requests[0].tools.includes("propose_write"));
    });
  }

  it("chooses its own target among several folders, and is refused for another", async () => {
    const roots = [makeProject({}, { git: false }), makeProject({}, { git: false })];
    const window = await rig.open({ roots });
    const request = envelopeFor(roots[1]);
    await window.refuses(/was made for .* but the task's folder is/, "new", { request, folder: roots[0] });
    await window.act("new", { request, route: "manual" });
    assert.equal(window.task.root, roots[1]);
  });

  const cut = (root, from, to) => {
    const envelope = envelopeFor(root);
    return envelope.slice(from ? envelope.indexOf(from) : 0, to && envelope.indexOf(to));
  };
  const refused = [
    ["is for a folder that is not open", (root) => envelopeFor(join(root, "..")), /is not open in this window/],
    ["is for another adapter", (root) => envelopeFor(root, { adapter: "codex" }), /adapter "codex"/],
    ["is broken JSON", (root) => envelopeFor(root, { format: "json" }).slice(0, -30), /not valid JSON/],
    ["has lost its header", (root) => cut(root, "", "- Protocol"), /names no operation or target/],
    ["has lost its end", (root) => cut(root, "", "One of these"), /end of .* is missing/],
    ["has lost its start", (root) => cut(root, "One of these"), /start of .* is missing/],
  ];
  for (const [fault, text, reason] of refused) {
    it(`starts nothing if it ${fault}`, async () => {
      const window = await rig.project();
      await window.refuses(reason, "new", { request: text(window.root) });
      assert.deepEqual([window.summary, prompts()], [undefined, []]);
    });
  }

  it("is not taken for a contract", async () => {
    const window = await rig.project();
    await window.refuses(/Run Envelope/, "importContract", { text: builtInEnvelope("Fix it") });
    assert.equal(window.summary, undefined);
  });

  describe("from a runner", () => {
    const faults = [
      ["is missing", ["no-such-tcaf-runner"], /"no-such-tcaf-runner" was not found/],
      ["has gone since it was chosen", undefined, /no longer on PATH/],
      ["refuses", runnerWith("--mode=fail"), /exit code 2.*told to fail/],
      ["crashes", runnerWith("--mode=crash"), /KeyError/],
      ["prints something else", runnerWith("--mode=garbage"), /printed no Run Envelope/],
    ];
    for (const [fault, runner, reason] of faults) {
      it(`that ${fault} is replaced by the built-in one only on request`, async () => {
        const window = await rig.project({ runner });
        const { notice } = await window.act("new", { request, builtIn: false });
        assert.match(notice, reason);
        assert.deepEqual([window.task.steps[0].fault.kind, window.task.envelope, prompts()], ["runner", undefined, []]);

        rig.model.script(contract());
        const { state } = await window.act("retry", { route: "session", builtIn: true });
        assert.deepEqual([state, window.task.source], ["PROPOSED", "built-in"]);
        assert.deepEqual(prompts(), [`${builtInEnvelope(request)}\nTCAF CLINE STEP: INSPECT`]);
      });
    }

    it("that hangs can be stopped, which ends the runner", async () => {
      const log = scratchFile();
      const window = await rig.project({ runner: runnerWith("--mode=hang", `--log=${log}`) });
      await window.begin("new", { request });
      await until(() => existsSync(log) && readFileSync(log, "utf8").endsWith("\n"));
      assert.equal((await window.act("stop")).notice, "Stopped.");
      const [pid] = JSON.parse(readFileSync(log, "utf8")).pids;
      await until(() => !isAlive(pid));

      rig.model.script(contract());
      assert.equal((await window.act("retry", { route: "session", builtIn: true })).state, "PROPOSED");
      assert.equal(prompts().length, 1);
    });
  });
});

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
