import assert from "node:assert/strict";
import fc from "fast-check";
import { sharedRecord } from "../../../src/controller/finish/record.ts";
import { startHttpServer } from "../../support/mcp-server.js";
import { makeProject, putFiles } from "../../support/target.js";
import { blame, call, contract, editOf, proposal, submission, useRig } from "../../support/task-rig.js";
import { runnerWith } from "../../unit/tcaf/fixtures.js";

const random = (alphabet, length) =>
  fc.string({ unit: fc.constantFrom(...alphabet), minLength: length, maxLength: length });
const letters = (length) => random("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", length);

/** The ways to write a key, each around 64 random letters. The last three have no form, and are known by value. */
const FORMS = {
  token: (secret) => `ghp_${secret.slice(0, 36)}`,
  provider: (secret) => `nvapi-${secret}`,
  address: (secret) => `postgresql+psycopg2://app.user:${secret}@db/app`,
  privateKey: (secret) => `-----BEGIN ${"PRIVATE"} KEY-----\n${`${secret}\n`.repeat(25)}-----END PRIVATE KEY-----`,
  own: (secret) => secret,
  file: (secret) => secret,
  variable: (secret) => secret,
};

describe("task: a canary in every source of text", () => {
  const rig = useRig();
  const runs = Number(process.env.RUNS ?? 0) || Object.keys(FORMS).length;
  // `plain` has no form of a key, so only the rules of visibility keep it from the model.
  const samples = fc.sample(fc.tuple(letters(64), letters(24), fc.nat(1500)), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: runs,
  });
  let notes;
  before(async () => {
    notes = await startHttpServer("open");
  });
  after(() => notes.close());
  afterEach(() => delete process.env.CANARY_PASSWORD);

  for (const [at, [secret, plain, cutAt]] of samples.entries()) {
    const [form, spell] = Object.entries(FORMS)[at % Object.keys(FORMS).length];
    const key = spell(secret);
    const marked = (source) => `${source}-mark\n${key}\n`;

    /** A project with the key in every file, in a check's output, in the editor's problems and in the settings. */
    async function project(settings, options) {
      const skill = makeProject({ "SKILL.md": `---\nname: deploy\n---\n${marked("skill")}` }, { git: false });
      notes.notes.splice(0, Number.POSITIVE_INFINITY, marked("server"));
      if (form === "variable") process.env.CANARY_PASSWORD = secret;
      const transport = {
        type: "streamableHttp",
        url: `${notes.origin}/mcp`,
        headers: { authorization: "Bearer open" },
      };
      const w = await rig.project({
        git: true,
        files: {
          "f.txt": `one\n${marked("file")}`,
          "g.txt": marked("other"),
          "late.txt": "",
          // The limit of a rule file falls inside the key.
          "AGENTS.md": `rules-mark${" ".repeat(23_960 - (cutAt % key.length))}\n${key}\n${"More. ".repeat(20)}`,
          // So does the limit of a check's output.
          "check.cjs": `console.log(${JSON.stringify(`${key}\n`)} + " ".repeat(${15_980 - (cutAt % key.length)}) + "output-" + "mark"); process.exit(1);`,
          // In a comment it is no value, and so is not hidden as one.
          ".env": `# See ${plain}\n`,
          "local/.env": form === "file" ? `COLOUR=${secret}\n` : "",
          ".gitignore": "ignored.txt\nlocal\n",
          "ignored.txt": plain,
        },
        settings: {
          model: { ...rig.modelSettings, apiKey: form === "own" ? secret : undefined },
          instructions: marked("instructions"),
          skills: [skill],
          mcpServers: { notes: { transport, readOnlyTools: ["list_notes"] } },
          ...settings,
        },
        ...options,
      });
      const attach = [
        { name: "g.txt", path: "g.txt" },
        { name: "a selection", text: marked("attachment") },
      ];
      const problems = [
        { path: "f.txt", line: 1, severity: "error", message: marked("problem") },
        { path: ".env", line: 1, severity: "error", message: plain },
      ];
      return { w, attach, problems };
    }

    /** Also sees that each source did reach the model, or its key would be missing for the wrong reason. */
    function assertClean(texts, sources) {
      const sent = texts.join("\n");
      for (const source of sources) assert.ok(sent.includes(`${source}-mark`), `Nothing of the ${source} was sent.`);
      const pieces = [plain, ...secret.match(/.{8}/g)];
      for (const piece of pieces)
        assert.ok(!sent.includes(piece), sent.slice(sent.indexOf(piece) - 200, sent.indexOf(piece) + 50));
    }
    const requests = () => rig.model.requests.map(({ body }) => JSON.stringify(body));
    const checks = [{ command: "node check.cjs" }];
    const everywhere = ["request", "file", "attachment", "reply", "feedback", "problem", "output"];

    for (const tools of ["on", "off"]) {
      it(`${form} key: reaches no session with tools ${tools}`, async () => {
        const { w, attach, problems } = await project({ tools }, at % 2 ? { runner: runnerWith() } : {});
        const json = (reply) => (tools === "on" ? reply : JSON.stringify(reply.calls[0].input));
        const plan = json(submission([editOf("f.txt"), editOf("late.txt")], { checks }));
        const reads = [
          call("read_files", { files: ["g.txt", ".env", "ignored.txt", { path: "f.txt", start_line: 5 }] }),
          call("search_codebase", { queries: ["."] }),
          call("skills", { skill: "deploy" }),
          call("notes__list_notes"),
        ];
        const write = async (from, to, fields) => {
          const edits =
            tools === "on"
              ? proposal({ edits: [{ old_text: from, new_text: to }] })
              : `<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE`;
          rig.model.script(edits);
          await w.act("authorize", { route: "session", path: "f.txt", ...fields });
        };
        rig.model.script(...(tools === "on" ? reads : []), plan, plan);
        await w.act("new", { request: `Mend f.txt. ${marked("request")}`, attach });
        await w.act("reply", { text: marked("reply") });
        await w.act("approve");
        await write("one", "two");
        await w.act("reject", { reason: marked("feedback") });
        await write("one", "two");
        await w.act("apply");
        w.editor.diagnostics = problems;
        await w.save({});
        await w.act("undo");
        await write("one", "three", { feedback: marked("feedback") });
        await w.act("apply");
        await w.act("keep");

        // A file of the contract that becomes hidden once it is written.
        rig.model.script(tools === "on" ? proposal("late\n") : "```\nlate\n```");
        await w.act("authorize", { route: "session" });
        await w.act("apply");
        await w.act("keep");
        await w.save({ ".clineignore": "late.txt\n", "late.txt": `late\n${plain}\n` });
        await w.act("runChecks");
        rig.model.script(json(blame()), "1. MET — yes\nVerdict: PASS", "It is done.");
        await w.act("fix");
        await w.act("validate", { route: "session" });
        assert.match((await w.act("authorize", { route: "session", path: "late.txt" })).notice, /late.txt is ignored/);
        await w.act("skip", { path: "late.txt" });
        await w.act("accept", { reason: "It will do" });
        for (const format of ["markdown", "json"])
          assertClean(
            [await sharedRecord(w.controller.open, format)],
            format === "json" ? ["request", "output"] : ["output"],
          );
        assertClean([JSON.stringify(w.task.evidence)], ["output"]);
        await w.act("new", { request: "What is next?", followUp: true });
        assertClean(requests(), [
          ...everywhere,
          "other",
          "rules",
          "instructions",
          ...(tools === "on" ? ["skill", "server"] : []),
        ]);
      });
    }

    it(`${form} key: is not copied for Cline's own extension`, async () => {
      const { w, attach, problems } = await project({}, at % 2 ? {} : { runner: runnerWith() });
      const copied = [];
      const copy = async (type, fields) => {
        await w.act(type, { route: "manual", ...fields });
        copied.push(w.editor.clipboard);
      };
      const text = contract({ checks: ["`node check.cjs`"] });
      await copy("new", { request: marked("request"), attach });
      await w.act("pasteReply", { text });
      await copy("reply", { text: marked("reply") });
      await w.act("pasteReply", { text });
      await w.act("approve");
      for (const word of ["two", "three"]) {
        await copy("authorize", { path: "f.txt", feedback: marked("feedback") });
        putFiles(w.root, { "f.txt": `${word}\n${marked("file")}` });
        w.editor.diagnostics = problems;
        await w.save({});
      }
      await w.act("keep", { goal: "check" });
      await copy("validate");
      assertClean(copied, everywhere);
    });
  }
});
