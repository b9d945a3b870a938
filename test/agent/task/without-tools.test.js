import assert from "node:assert/strict";
import { call, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

const fenced = (text) => `\`\`\`js\n${text}\`\`\``;
const block = (old, fresh) => `<<<<<<< SEARCH\n${old}\n=======\n${fresh}\n>>>>>>> REPLACE`;
const plan = (files, rest) => JSON.stringify({ goal: "Change it.", files, checks: [], ...rest });

describe("task: a model without tools", () => {
  const rig = useRig();
  const session = { route: "session" };
  const off = (options) => ({ settings: { tools: "off" }, ...options });
  const toolCounts = () => rig.model.requests.map(({ tools }) => Math.sign(tools.length));
  const long = Array.from({ length: 300 }, (_, at) => `export const value${at} = ${at};\n`).join("");

  it("goes from a request through a failed check and a correction to a review", async () => {
    const w = await rig.project(off({ files: { "f.txt": "\ufeffa\r\nb" } }));
    const command = `node -e "console.log('wanted'+'-B');process.exit(+!/B/.test(fs.readFileSync('f.txt')))"`;
    rig.model.script(plan([editOf("f.txt")]), plan([editOf("f.txt")], { checks: [{ command }] }));
    await w.act("new", { request: "Go" });
    await w.act("reply", { text: "Add a check" });
    await w.act("approve");
    for (const [text, outcome] of [
      ["A\nb\n", "FAIL"],
      ["A\nB\n", "PASS"],
    ]) {
      rig.model.script(`Here it is:\n${fenced(text)}`);
      await w.act("authorize", { ...session, path: "f.txt" });
      await w.act("apply");
      assert.equal((await w.act("keep", { goal: "check" })).outcome, outcome);
    }
    rig.model.script("1. MET — it is\nVerdict: PASS");
    await w.act("validate", session);
    const [first, , , correction] = rig.model.requests;
    assert.deepEqual(first.body.response_format.json_schema.schema.anyOf[0].required, [
      "kind",
      "findings",
      "goal",
      "files",
      "checks",
    ]);
    assert.match(correction.system, /wanted-B/);
    assert.deepEqual(
      [w.read(), toolCounts(), w.task.review.criteria[0].opinion],
      ["\ufeffA\r\nB", [0, 0, 0, 0, 0], "met"],
    );
  });

  describe("in a long file with functions", () => {
    const body = (name, value) => `  ${name}() {\r\n    return lock(${value});\r\n  }\r\n`;
    const text = (value) =>
      `${long.replaceAll("\n", "\r\n")}class A {\r\n${"  field = 0;\r\n".repeat(150)}${body("open", 1)}${body("close", value)}}`;
    async function written(change, ...replies) {
      const w = await rig.project(off({ files: { "f.js": text(1) } }));
      rig.model.script(plan([editOf("f.js", change)]), ...replies);
      await w.act("new", { request: "Go" });
      await w.act("approve", { goal: "writeNext" });
      await w.act("apply");
      return w.read("f.js");
    }
    const rewritten = fenced("close() {\n  return lock(2);\n}\n");

    it("is shown one function, and its rewrite is put back exactly", async () => {
      assert.equal(await written("close() must lock 2", rewritten), text(2));
      assert.doesNotMatch(rig.model.requests[1].system, /value7|open/);
    });
    it("chooses the function where that is unclear", async () => {
      assert.equal(await written("One lock must be 2", '{"passage": 2}', rewritten), text(2));
    });
    it("is asked again if it gives only a line, or another function too", async () => {
      const both = fenced(`${body("open", 1)}${body("close", 2)}`);
      assert.equal(await written("close() must lock 2", fenced("return lock(2);\n"), both, rewritten), text(2));
    });
  });

  it("is stopped when its reply repeats itself, but may copy a file that does", async () => {
    const w = await rig.approved(off({ files: { "f.txt": "0, 0, 0,\n".repeat(300) } }));
    rig.model.script(
      { text: Array(200).fill("and then again "), hang: true },
      { text: ["```\n", ...Array(301).fill("0, 0, 0,\n"), "```"] },
    );
    assert.match((await w.act("authorize", session)).notice, /kept repeating itself/);
    assert.equal((await w.act("authorize", session)).files[0].status, "proposed");
  });

  it("is stopped when its reply gives the same file for a third time, and not for a second", async () => {
    const w = await rig.approved(off());
    const file = Array.from({ length: 200 }, (_, line) => `line ${line}\n`).join("");
    const again = ["Here is the corrected file:\n", "```\n", file, "```\n"];
    rig.model.script({ text: [...again, ...again, ...again] }, { text: ["```\n", file, file, "```"] });
    assert.match((await w.act("authorize", session)).notice, /kept repeating itself/);
    assert.equal((await w.act("authorize", session)).files[0].status, "proposed");
  });

  for (const [name, failures] of [
    ["tools are refused", [{ status: 400, message: "registry/library/m:latest does not support tools" }]],
    ["the server cannot parse a call", [{ status: 500, message: "Failed to parse tool call arguments as JSON" }]],
    ["a call comes as text", [JSON.stringify({ name: "propose_write", arguments: { content: "x" } })]],
    ["calls come broken", Array(2).fill(call("propose_write", '{"content":"x"}}'))],
    ["calls come in the wrong shape", [proposal({ code: "x" }), proposal({ text: "x" }), "I cannot."]],
    ["code comes in place of a call", [fenced("x\n")]],
  ]) {
    it(`takes over when ${name}, says so once, and stays in one session`, async () => {
      const w = await rig.approved({ modify: ["f.txt", "g.txt"] });
      rig.model.script(...failures, fenced("b\n"), fenced("g\n"));
      assert.match((await w.act("authorize", session)).notice, /goes on without tools/);
      await w.act("apply");
      assert.equal((await w.act("authorize", session)).notice, undefined);
      await w.act("apply");
      assert.deepEqual([w.read(), w.read("g.txt"), w.task.steps.length], ["b\n", "g\n", 2]);
      assert.deepEqual(toolCounts(), [...failures.map(() => 1), 0, 0]);
    });
  }

  it("is not fallen back on when tools are to stay on", async () => {
    const w = await rig.approved({ settings: { tools: "on" } });
    rig.model.script({ status: 400, message: "m does not support tools" });
    assert.match((await w.act("authorize", session)).notice, /does not take tools.*model\.tools/);
    assert.deepEqual(toolCounts(), [1]);
  });

  it("carries on a session that had tools, with no trace of their calls", async () => {
    const w = await rig.project();
    rig.model.script(submission([editOf("f.txt")]), plan([editOf("f.txt", "Other")]));
    await w.act("new", { request: "Go" });
    w.settings.tools = "off";
    await w.act("reply", { text: "Otherwise" });
    assert.doesNotMatch(JSON.stringify(rig.model.requests[1].body), /tool_call/);
    assert.equal(w.task.revisions[1].contract.files[0].change, "Other");
  });

  it("is known from what Ollama says, which is told the window and never to cut", async () => {
    const model = { provider: "ollama", id: "m", baseUrl: rig.model.origin };
    const w = await rig.project({ settings: { model } });
    const model_info = { "general.architecture": "m", "m.context_length": 8192 };
    rig.model.describe({ "/api/show": { capabilities: ["completion"], model_info } });
    rig.model.script(plan([editOf("f.txt")]));
    const { state, notice } = await w.act("new", { request: "Go" });
    const [{ body }, ...more] = rig.model.requests;
    assert.deepEqual([state, notice, more, body.tools?.length ?? 0], ["PROPOSED", undefined, [], 0]);
    assert.deepEqual(
      [body.truncate, body.shift, body.options.num_ctx, body.format.type],
      [false, false, 8192, "object"],
    );
  });

  for (const [name, parameter_size, settings, tools] of [
    ["a small model that offers tools is asked without them", "3.1B", {}, 0],
    ["a large one keeps them", "30.5B", {}, 1],
    ["a small one keeps them when they are to stay on", "3.1B", { tools: "on" }, 1],
  ]) {
    it(name, async () => {
      const model = { provider: "ollama", id: "m", baseUrl: rig.model.origin };
      const w = await rig.project({ settings: { model, ...settings } });
      rig.model.describe({ "/api/show": { capabilities: ["completion", "tools"], details: { parameter_size } } });
      rig.model.script(plan([editOf("f.txt")]));
      const { state, notice } = await w.act("new", { request: "Go" });
      assert.deepEqual([state, notice, toolCounts()], ["PROPOSED", undefined, [tools]]);
    });
  }

  it("turns a plan in prose into a contract in one click, and the write has tools again", async () => {
    const w = await rig.project();
    rig.model.script("I would put b into f.txt.", plan([editOf("f.txt")]), proposal("b\n"));
    assert.equal((await w.act("new", { request: "Mend it" })).notice, undefined);
    assert.equal((await w.click("Turn this into a contract")).state, "PROPOSED");
    await w.act("approve", { goal: "writeNext", route: "session" });
    const { body } = rig.model.requests[1];
    assert.match(JSON.stringify(body.messages), /I would put b/);
    assert.deepEqual([body.response_format.type, toolCounts(), w.statuses], ["json_schema", [1, 0, 1], ["proposed"]]);
  });

  it("keeps its tools after it quotes the file to say that nothing needs changing", async () => {
    const w = await rig.approved();
    rig.model.script(`NO CHANGE. It already has:\n${fenced("a\n")}`);
    await w.act("authorize", session);
    assert.deepEqual([w.task.steps[0].needless, w.task.steps[0].toolsFailed, toolCounts()], [true, undefined, [1]]);
  });

  it("asks in words alone where the server takes no schema", async () => {
    const w = await rig.project(off());
    rig.model.script(
      { status: 400, message: "response_format is unavailable" },
      `Sure:\n${fenced(`${plan([editOf("f.txt")])}\n`)}`,
    );
    assert.equal((await w.act("new", { request: "Go" })).state, "PROPOSED");
    assert.equal(rig.model.requests[1].body.response_format, undefined);
  });

  it("is told of a bad path, and its contract stands if it does no better", async () => {
    const w = await rig.project(off());
    rig.model.script(plan([editOf("f.txt"), editOf("*.txt")]), "Sorry.");
    const { files, unresolved } = await w.act("new", { request: "Go" });
    assert.match(rig.model.requests[1].prompts[1], /pattern.*f\.txt/);
    assert.deepEqual([files.length, unresolved], [1, ["*.txt"]]);
  });

  it("changes a long file by blocks, and no near miss or fragment is written", async () => {
    const w = await rig.approved(off({ files: { "f.txt": long } }));
    rig.model.script(
      fenced("export const value7 = 70;\n"),
      JSON.stringify({ edits: [{ search: "export  const value7 = 7;", replace: "x" }] }),
      block("export const value7 = 7;", "export const value7 = 70;"),
    );
    await w.act("authorize", session);
    await w.act("apply");
    const { body, prompts } = rig.model.requests[2];
    assert.deepEqual(body.response_format.json_schema.schema.required, ["edits"]);
    assert.match(prompts.slice(1).join(), /not the whole file[\s\S]*not in the file/);
    assert.equal(w.read(), long.replace("value7 = 7;", "value7 = 70;"));
    assert.equal(w.task.steps[0].usage.iterations, 3);
  });

  it("is heard on a long file in the form that binds it", async () => {
    const w = await rig.approved(off({ files: { "f.txt": long } }));
    const edits = [{ search: "value1 = 1;", replace: "value1 = 2;" }];
    rig.model.script(JSON.stringify({ edits: [], note: "NO CHANGE" }), JSON.stringify({ edits, note: "Done" }));
    await w.act("authorize", session);
    await w.act("authorize", session);
    await w.act("apply");
    assert.deepEqual([w.task.steps[0].needless, w.read()], [true, long.replace("value1 = 1;", "value1 = 2;")]);
  });

  const two = "function keep() {\n  return 1;\n}\n\nfunction change() {\n  return 2;\n}\n";
  const lossy = fenced("function change() {\n  return 3;\n}\n");
  for (const [name, second, warnings] of [
    ["takes the mended text", fenced(two.replace("2", "3")), ""],
    ["warns if it insists", lossy, "It drops code that the contract does not mention: function keep() {"],
    ["warns if it then fails", { status: 400 }, "It drops code that the contract does not mention: function keep() {"],
  ]) {
    it(`is asked once about code that it drops, and the step ${name}`, async () => {
      const w = await rig.approved(off({ files: { "f.txt": two } }));
      rig.model.script(lossy, second);
      await w.act("authorize", session);
      assert.match(rig.model.requests[1].prompts[1], /leaves out:\nfunction keep/);
      assert.deepEqual([w.drafts[0].proposal.warnings.join(), rig.model.requests.length], [warnings, 2]);
    });
  }

  for (const [name, reply, notice] of [
    ["is cut off", { text: fenced("b\n"), cutOff: true }, /cut off/],
    ["never closes its fence", "```\nb\n", /No change was made/],
    ["is prose", "I have changed it.", /No change was made/],
  ]) {
    it(`proposes nothing from a reply that ${name}`, async () => {
      const w = await rig.approved(off());
      rig.model.respond(reply);
      assert.match((await w.act("authorize", session)).notice, notice);
      assert.deepEqual([w.statuses, w.read()], [["todo"], "a\n"]);
    });
  }

  it("can say that nothing needs changing, or that another file does", async () => {
    const w = await rig.approved(off());
    rig.model.script("NO CHANGE: it is right already.", "OTHER FILE `g.txt`: add the word");
    await w.act("authorize", session);
    assert.deepEqual([w.task.steps[0].needless, w.task.steps[0].text], [true, "it is right already."]);
    const { state, files } = await w.act("authorize", session);
    assert.deepEqual([state, files.at(-1).path], ["PROPOSED", "g.txt"]);
  });

  it("is told once that a file which it finds right already does not exist", async () => {
    const w = await rig.approved(off({ modify: ["new.txt"] }));
    rig.model.script("No change needed.", fenced("new\n"));
    await w.act("authorize", session);
    await w.act("apply");
    assert.equal(w.read("new.txt"), "new\n");
  });

  it("writes nothing where the settings forbid proposals", async () => {
    const w = await rig.approved({ settings: { tools: "off", policy: { enabled: [], blocked: ["propose_write"] } } });
    assert.match((await w.act("authorize", session)).notice, /needs propose_write/);
    assert.deepEqual(rig.model.requests, []);
  });
});
