import assert from "node:assert/strict";
import { sharedRecord } from "../../../src/controller/finish/record.ts";
import { conversationFor } from "../../../src/model/prompts/conversation.ts";
import { pastTasks, storeFor } from "../../../src/store/tasks.ts";
import { offeredMessage } from "../../../src/task/commit-message.ts";
import { titleOf } from "../../../src/task/state.ts";
import { putFiles } from "../../support/target.js";
import { call, edit, editOf, proposal, submission, useRig } from "../../support/task-rig.js";
import { bodyOf, hideKeys, privateKey, token } from "../../unit/text/fake-keys.js";

describe("task: keys in source", () => {
  const rig = useRig();
  const session = { route: "session" };
  const [key, pem] = [token(), privateKey()];
  const mixed = pem.replace(/(.*)\n(.*\n)/g, "$1\r\n$2");
  const source = `debug = 0\r\ntoken = "${key}"\n${mixed}end = 1\n`;
  const files = { "f.txt": source };
  const seen = async () => (await hideKeys(source)).replaceAll("\r", "");
  const assertHidden = (sent) => {
    assert.match(sent, /hidden-key/);
    for (const secret of [key, ...bodyOf(pem).slice(0, -1)]) assert.ok(!sent.includes(secret), "A key was sent.");
  };

  for (const [name, inputFor] of [
    ["an edit of another line", () => edit("debug = 0", "debug = 1")],
    ["an edit across the keys", (text) => edit(text, text.replace("debug = 0", "debug = 1"))],
    ["a rewrite", (text) => text.replace("debug = 0", "debug = 1")],
  ]) {
    it(`keeps their bytes through ${name}`, async () => {
      const w = await rig.approved({ files });
      await w.propose(inputFor(await seen()));
      assert.deepEqual(w.drafts[0].proposal.warnings, []);
      await w.act("apply");
      assert.equal(w.read(), source.replace("debug = 0", "debug = 1"));
    });
  }

  it("keeps them through the reply of a model without tools", async () => {
    const w = await rig.approved({ files, settings: { tools: "off" } });
    rig.model.script(`\`\`\`\n${(await seen()).replace("debug = 0", "debug = 1")}\`\`\``);
    await w.act("authorize", session);
    await w.act("apply");
    assert.equal(w.read(), source.replace("debug = 0", "debug = 1"));
  });

  describe("the value of a secret file", () => {
    const password = "Tr0ub4dor-horse-91";
    const env = { ".env": `DB_NAME=app_test\nDB_PASSWORD=${password}\n` };
    const sent = () => JSON.stringify(rig.model.requests.map(({ body }) => body));

    it("stays in a file that the model rewrites, also if the secret file is newer than the task", async () => {
      const text = `connect("app_test", "${password}")\n`;
      const w = await rig.approved({ files: { "f.txt": text } });
      await w.propose(edit("connect", "open"));
      await w.act("reject", { reason: "Another name" });
      const earlier = rig.model.requests.length;
      putFiles(w.root, env);
      await w.propose((await hideKeys(text, [password])).replace("connect", "start"));
      await w.act("apply");
      assert.equal(w.read(), text.replace("connect", "start"));
      assert.doesNotMatch(JSON.stringify(rig.model.requests.slice(earlier).map(({ body }) => body)), /Tr0ub4dor/);
      assert.match(sent(), /app_test/);
    });

    for (const [what, before, script] of [
      [
        "makes",
        {},
        `fs.writeFileSync(".env", "A=" + [..."${[...password].reverse().join("")}"].reverse().join("")); print();`,
      ],
      ["removes", env, `print(); fs.rmSync(".env");`],
    ])
      it(`is not stored from a check that ${what} the file`, async () => {
        const start = `const fs = require("fs"), print = () => console.log(fs.readFileSync(".env", "utf8"));`;
        const w = await rig.approved({ modify: [], checks: ["`node check.cjs`"] });
        await sharedRecord(w.controller.open, "json");
        putFiles(w.root, { ...before, "check.cjs": start + script });
        await w.act("runChecks");
        assert.match(w.task.evidence[0].output, /=\[hidden-key:\w+\]/);
      });

    for (const [what, secret] of [
      ["it", password],
      ["a token", key],
    ])
      it(`leaves ${what} out of the title of a request and of a contract`, async () => {
        const w = await rig.project({ files: { ...files, ...env } });
        const titles = async () => [
          titleOf(w.task),
          offeredMessage(w.task),
          (await pastTasks(storeFor(w.storage, w.root)))[0].title,
          JSON.parse(await sharedRecord(w.controller.open, "json")).title,
        ];
        rig.model.script("Which file?", "Which file?");
        await w.act("new", { request: `Log in with ${secret} now` });
        assert.deepEqual(await titles(), Array(4).fill("Log in with [hidden] now"));
        await w.act("importContract", { text: `Goal: Send ${secret} along\nModify:\n- f.txt\n` });
        assert.deepEqual(await titles(), Array(4).fill("Send [hidden] along"));
      });

    it("is hidden before a rejected amendment is cut", async () => {
      const w = await rig.project({ files: env });
      await w.act("importContract", { text: "Goal: Go\nModify:\n- f.txt\n" });
      const { task, disk, target } = w.controller.open;
      const amendment = `${"a ".repeat(146)}${password}`.padEnd(991) + password;
      const revisions = [...task.revisions, { ...task.revisions[0], by: "model", amendment }];
      const refused = { ...task, revisions, refusals: [{ revision: 1 }] };
      const told = await conversationFor(target, refused, {}, false);
      for (const text of [told.join(), await sharedRecord({ task: refused, disk, target }, "markdown")]) {
        assert.match(text, /a a \[hidden/);
        assert.doesNotMatch(text, /Tr0ub/);
      }
    });

    it("is not stored from an attachment, or left in the record's title", async () => {
      const w = await rig.project();
      rig.model.script("Which file?", "Which file?");
      await w.act("new", { request: "Look" });
      putFiles(w.root, env);
      await w.act("new", {
        request: `${"Log in. ".repeat(24)}${password} ${"now ".repeat(20)}`,
        attach: [{ name: "log", text: password }],
      });
      assert.doesNotMatch(JSON.stringify({ ...w.task, request: "" }), /Tr0ub/);
      assert.doesNotMatch(await sharedRecord(w.controller.open, "json"), /Tr0ub/);
    });
  });

  it("edits the line of a password that the model never saw, and keeps its bytes", async () => {
    const line = 'password = "Xk9#mP2$vL7qR4wZ"';
    const w = await rig.approved({ files: { "f.txt": `a = 1\r\n${line}\r\n` } });
    const hidden = await hideKeys(line);
    const withDefault = (text) => text.replace(/".*"/, 'os.getenv("DB_PASSWORD", $&)');
    await w.propose(edit(hidden, withDefault(hidden)));
    await w.act("apply");
    assert.equal(w.read(), `a = 1\r\n${withDefault(line)}\r\n`);
    assert.doesNotMatch(JSON.stringify(rig.model.requests.map(({ body }) => body)), /Xk9#/);
  });

  it("warns of a proposal that removes one", async () => {
    const w = await rig.approved({ files });
    await w.propose(edit(`"${await hideKeys(key)}"`, "env.TOKEN"));
    assert.match(w.drafts[0].proposal.warnings.join(), /removes a key/);
  });

  it("warns of a proposal that copies one to a second place", async () => {
    const w = await rig.approved({ files });
    await w.propose(edit("end = 1", `log("${await hideKeys(key)}")`));
    assert.match(w.drafts[0].proposal.warnings.join(), /writes a key .* in a new place/);
  });

  it("writes one that the developer typed, which the model never saw", async () => {
    const address = "postgres://app:Tr0ub4dor@db/app";
    const w = await rig.project();
    rig.model.script(submission([editOf("f.txt")]), proposal(`${await hideKeys(address)}\n`));
    await w.act("new", { request: `Connect to ${address} in f.txt` });
    await w.act("approve", { goal: "writeNext", route: "session" });
    await w.act("apply");
    assert.equal(w.read(), `${address}\n`);
    assert.doesNotMatch(JSON.stringify(rig.model.requests.map(({ body }) => body)), /Tr0ub4dor/);
  });

  for (const [what, contractWith] of [
    ["a generator", (command) => submission([{ path: "out.txt", action: "generate", change: "", command }])],
    ["a check", (command) => submission([editOf("f.txt")], { checks: [{ command }] })],
  ]) {
    it(`sends back ${what} whose command holds a placeholder, or is past the limit`, async () => {
      const w = await rig.project({ files });
      const commands = [`echo ${await hideKeys(key)} > out.txt`, `echo ${"a".repeat(140_000)}`];
      rig.model.script(...commands.map(contractWith), "I cannot.");
      assert.equal((await w.act("new", { request: "Go" })).state, "DRAFTING");
      assert.match(rig.model.requests[2].toolResults.join(), /placeholder of a hidden key.*at most 128 KB/);
    });
  }

  it("writes no placeholder of another file", async () => {
    const w = await rig.approved({ files: { "f.txt": "a\n", "g.txt": source } });
    rig.model.script(proposal(await hideKeys(key)), "I cannot.");
    await w.act("authorize", session);
    assert.match(rig.model.requests[1].toolResults[0], /stands for no key of this file/);
    assert.deepEqual([w.statuses, w.read()], [["todo"], "a\n"]);
  });

  it("shows none in the advice after a near miss", async () => {
    const w = await rig.approved({ files });
    rig.model.script(proposal(edit("debug = 0\ntoken = 1\n2\n3\n4", "")), "I cannot.");
    await w.act("authorize", session);
    assertHidden(rig.model.requests[1].toolResults[0]);
  });

  it("shows none of a draft", async () => {
    const w = await rig.project({ files: { ...files, "g.txt": "g\n" } });
    await w.agree([editOf("f.txt"), editOf("g.txt")]);
    rig.model.script(
      proposal(edit("end = 1", "end = 2")),
      call("read_files", { files: ["f.txt"] }),
      call("search_codebase", { queries: ["end|token"], path: "f.txt" }),
      proposal("G\n"),
    );
    await w.act("draftAll");
    const results = rig.model.requests.at(-1).toolResults;
    assert.equal(results.filter((result) => result.includes("end = 2")).length, 2);
    results.forEach(assertHidden);
  });

  it("shows none in the rules, or in a file that the request names", async () => {
    const w = await rig.project({ files: { ...files, "AGENTS.md": `Deploy with ${key}.` } });
    rig.model.script("It sets a token.");
    await w.act("new", { request: "What does f.txt do?" });
    const sent = JSON.stringify(rig.model.requests[0].body);
    assert.match(sent, /Deploy with.*debug = 0/);
    assertHidden(sent);
  });
});
