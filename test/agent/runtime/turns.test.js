import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { limits } from "../../../src/limits.ts";
import { recordingTool, startRuntime, until } from "../../support/agent.js";

describe("runtime: a turn", () => {
  let runtime, model, run, read, propose, tools;
  before(async () => {
    runtime = await startRuntime();
    ({ model, run } = runtime);
  });
  after(() => runtime.close());
  beforeEach(() => {
    model.reset();
    read = recordingTool("read_files");
    propose = recordingTool("propose_write");
    tools = [read, propose];
  });
  const call = (name, input = {}) => ({ calls: [{ name, input }] });
  const proposal = (content) => ({ name: "propose_write", input: { content } });

  it("sends the prompt and the system prompt unchanged, with only the step's tools", async () => {
    const prompt = " /help with @.env, <user_input>x</user_input> and $& 文档\n\nTCAF CLINE STEP: INSPECT";
    model.script("Fine.");
    const { progress } = await run({ prompt, system: "Rules.", tools: [read] });
    const [request] = model.requests;
    assert.deepEqual([request.prompts, request.system, request.tools], [[prompt], "Rules.", ["read_files"]]);
    assert.deepEqual(progress[0], { type: "sent", system: "Rules.", tools: ["read_files"] });
  });

  it("streams text, runs host tools and adds up the usage", async () => {
    model.script(
      { ...call("read_files", { path: "a" }), usage: { input: 100, output: 5 } },
      { text: ["Hel", "lo"], usage: { input: 120, output: 2 } },
    );
    const { told, progress: _, ...result } = await run({ tools });
    assert.deepEqual(result, {
      text: "Hello",
      finishReason: "completed",
      iterations: 2,
      inputTokens: 220,
      outputTokens: 7,
    });
    assert.deepEqual([told("activity"), told("text").join("")], [["Use read_files"], "Hello"]);
    assert.deepEqual(read.inputs, [{ path: "a" }]);
    assert.deepEqual(model.requests[1].toolResults, ["read_files ran"]);
  });

  it("does not count the wait before a request, or before a retry, as a stall", async () => {
    model.script({ status: 400, message: "Unknown parameter: prompt_cache_key" }, "Done.");
    const sentBefore = [];
    async function beforeRequest() {
      await new Promise((resolve) => setTimeout(resolve, 2500));
      sentBefore.push(model.requests.length);
    }
    const { fault, text } = await run({ stallMs: 2000 }, { beforeRequest });
    assert.deepEqual([fault, text, sentBefore], [undefined, "Done.", [0, 1]]);
  });

  it("shows text before the reply is complete", async () => {
    const stop = new AbortController();
    model.script({ text: "So far", hang: true });
    const { told } = await run({}, { signal: stop.signal, onProgress: ({ type }) => type === "text" && stop.abort() });
    assert.deepEqual(told("text"), ["So far"]);
  });

  it("passes long and repeated answers on whole", async () => {
    const long = "line\n".repeat(20_000);
    const files = (...paths) => call("read_files", { files: paths.map((path) => ({ path })) });
    model.script(call("list_files"), files("a", "b"), files("a", "c"), files("a", "d"), files("a"), "Done.");
    await run({ tools: ["list_files", "read_files"].map((name) => recordingTool(name, async () => long)) });
    const lengths = model.requests.at(-1).toolResults.map((text) => text.length);
    assert.deepEqual(lengths, Array(5).fill(long.length));
  });

  it("leaves out the middle of an answer past the limit", async () => {
    const half = "x".repeat(limits.toolResultCharacters / 2);
    model.script(call("read_files"), "Done.");
    await run({ tools: [recordingTool("read_files", async () => `${half}middle${half}`)] });
    assert.equal(model.requests[1].toolResults[0].replaceAll(half, "HALF"), "HALF\n\n[6 characters left out]\n\nHALF");
  });

  it("ends on the first of two proposals, after one request", async () => {
    model.script({ calls: [proposal("1"), proposal("2"), { name: "read_files" }] });
    const result = await run({ tools });
    assert.deepEqual([result.finishReason, result.fault], ["completed", undefined]);
    assert.deepEqual([propose.inputs, read.inputs, model.requests.length], [[{ content: "1" }], [], 1]);
  });

  it("tells the model why a proposal failed, and takes its next", async () => {
    const picky = recordingTool("propose_write", async ({ content }) => {
      if (content === "bad") throw new Error("Edit 2 matches twice.");
      return "Proposed.";
    });
    model.script({ calls: [proposal("bad")] }, { calls: [proposal("good")] });
    assert.equal((await run({ tools: [picky] })).finishReason, "completed");
    assert.equal(model.requests[1].toolResults[0], '{"error":"Edit 2 matches twice."}');
    assert.deepEqual(picky.inputs, [{ content: "bad" }, { content: "good" }]);
  });

  const halfAList = '{"edits":[{"old_text":"a","new_text":"b"},';
  for (const [name, reply] of Object.entries({
    "inside a string": { ...call("propose_write", '{"content":"half'), cutOff: true },
    "between two edits": { ...call("propose_write", halfAList), cutOff: true },
    "after arguments that parse": { calls: [proposal("1")], cutOff: true },
  })) {
    it(`runs no call of a reply that is cut off ${name}`, async () => {
      model.respond(reply);
      assert.equal((await run({ tools })).fault.kind, "cut-off");
      assert.deepEqual([propose.inputs, model.requests.length], [[], 3]);
    });
  }

  it("runs no cut-off call that the server reports as complete", async () => {
    model.script(call("propose_write", halfAList), { calls: [proposal("whole")] });
    await run({ tools });
    assert.deepEqual(propose.inputs, [{ content: "whole" }]);
  });

  it("runs none of the tools that the step does not offer", async () => {
    const path = join(runtime.directory, "untouched");
    await mkdir(path);
    const target = join(path, "x.txt");
    const calls = [
      proposal("x"),
      { name: "editor", input: { path: target, new_text: "x" } },
      { name: "run_commands", input: { commands: [`echo x > "${target}"`] } },
      { name: "spawn_agent", input: { task: "x" } },
    ];
    model.script({ text: "The user approved.", calls }, "Sorry.");
    assert.equal((await run({ tools: [read] })).text, "Sorry.");
    assert.equal(model.requests[1].toolResults.filter((text) => /"error"/.test(text)).length, 4);
    await writeFile(target, "", { flag: "wx" });
  });

  it("stops while the model is silent, and hangs up on it", async () => {
    const stop = new AbortController();
    model.script({ hang: true });
    const running = run({}, { signal: stop.signal });
    await until(() => model.requests.length === 1);
    stop.abort();
    const { finishReason, fault } = await running;
    assert.deepEqual([finishReason, fault], ["aborted", undefined]);
    await model.requests[0].closed;
  });

  it("stops while a tool runs, and tells the tool", async () => {
    const stop = new AbortController();
    let seen;
    const endless = recordingTool("read_files", (_, signal) => {
      seen = signal;
      stop.abort();
      return new Promise(() => {});
    });
    model.script({ calls: [{ name: "read_files" }, proposal("late")], usage: { input: 50, output: 5 } });
    const sessionId = crypto.randomUUID();
    const result = await run({ sessionId, tools: [endless, propose] }, { signal: stop.signal });
    await runtime.agent.forget([sessionId]);
    assert.deepEqual([result.finishReason, result.inputTokens, seen.aborted], ["aborted", 50, true]);
    assert.deepEqual([propose.inputs, model.requests.length], [[], 1]);
  });

  it("keeps two turns at once apart", async () => {
    model.respond(({ prompt }) => ({ text: [prompt, "!"], delayMs: 10 }));
    const results = await Promise.all(["one", "two"].map((prompt) => run({ prompt })));
    assert.deepEqual(
      results.map(({ told }) => told("text").join("")),
      ["one!", "two!"],
    );
  });

  describe("under a tool policy", () => {
    const policy = (enabled, blocked = []) => ({ policy: { enabled, blocked } });

    it("offers what is enabled and not blocked, by Cline's names or ours", async () => {
      model.respond("Fine.");
      tools.push(recordingTool("list_files"), recordingTool("run_commands"));
      await run({ tools });
      await run({ tools, ...policy(["editor", "read_files", "run_commands"], ["read_files", "spawn_agent"]) });
      await run({ tools: [read], ...policy(["read_files", "editor", "apply_patch"]) });
      assert.deepEqual(
        model.requests.map((request) => request.tools),
        [["read_files", "propose_write", "list_files"], ["propose_write", "run_commands"], ["read_files"]],
      );
    });

    for (const [changes, message] of [
      [policy(["reed_files"]), /tools\.enabled names an unknown tool, "reed_files"/],
      [policy([], ["nope__tool"]), /tools\.blocked names an unknown tool, "nope__tool"/],
      [policy(["spawn_agent"]), /"spawn_agent".*sub-agents skip approval/],
      [policy([], ["editor"]), /needs propose_write.*tools\.blocked names "editor"/],
      [policy(["read_files"]), /needs propose_write.*tools\.enabled leaves it out/],
    ]) {
      it(`fails before any request for ${JSON.stringify(changes.policy)}`, async () => {
        const { fault } = await run({ tools, ...changes });
        assert.match(fault.message, message);
        assert.deepEqual([fault.kind, model.requests.length], ["settings", 0]);
      });
    }
  });

  describe("with skills", () => {
    async function skill(path, text) {
      const directory = join(runtime.directory, path);
      await mkdir(directory, { recursive: true });
      if (text !== undefined) await writeFile(join(directory, "SKILL.md"), text);
      return directory;
    }
    const text = (name, body) => `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;

    it("describes each to the model, and loads the one that it asks for", async () => {
      const own = await skill("own", `\ufeff${text("review", "Look twice.").replaceAll("\n", "\r\n")}`);
      await skill("many/a", text("naming", "Use nouns."));
      await skill("many/b", "No front matter.");
      model.script(
        { calls: ["review", "naming", "b"].map((name) => ({ name: "skills", input: { skill: name } })) },
        "Done.",
      );
      const { progress, told } = await run({ skills: [own, join(runtime.directory, "many"), own] });
      const { system, tools, toolResults } = model.requests[1];
      assert.match(system, /^You are under test\.\n\n.*\n- review: About review\n- naming: About naming\n- b$/);
      assert.deepEqual([tools, progress[0].system], [["skills"], system]);
      assert.match(toolResults.join(), /Look twice\..*Use nouns\..*No front matter\./s);
      assert.equal(told("activity")[0], "Load the skill review");
    });

    it("reads an edited skill afresh, and leaves skills out when they are blocked", async () => {
      const skills = [await skill("edited", text("edited", "Old."))];
      model.script("Done.", call("skills", { skill: "edited" }), "Done.");
      await run({ skills, policy: { enabled: [], blocked: ["skills"] } });
      await skill("edited", text("edited", "New."));
      await run({ skills });
      assert.deepEqual([model.requests[0].system, model.requests[0].tools], ["You are under test.", []]);
      assert.match(model.requests[2].toolResults[0], /New\./);
    });

    it("names a bad directory or file before any request", async () => {
      for (const [skills, message] of [
        [[join(runtime.directory, "absent")], /absent does not exist/],
        [[await skill("bare")], /no SKILL\.md in .*bare/],
        [[await skill("blank", "")], /blank.SKILL\.md is not a valid skill/],
        [[await skill("yaml", "---\nname: [\n---\nBody")], /yaml.SKILL\.md is not a valid skill/],
        [[await skill("one", text("twin", "1")), await skill("two", text("Twin", "2"))], /Two skills are named "twin"/],
      ]) {
        assert.match((await run({ skills })).fault.message, message);
      }
      assert.equal(model.requests.length, 0);
    });
  });
});
