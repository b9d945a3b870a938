import assert from "node:assert/strict";
import { call, editOf, submission, tree, useRig } from "../../support/task-rig.js";

describe("task: a contract as a value", () => {
  const rig = useRig();

  it("drops a folder that a model invents before a real file, but not a real one, nor one of a new file", async () => {
    const w = await rig.project({ files: { "f.txt": "", "g.txt": "", "src/other.txt": "" } });
    rig.model.respond(
      submission([editOf("/path/to/f.txt"), editOf("src/g.txt"), { ...editOf("new/g.txt"), action: "create" }]),
    );
    const { files } = await w.act("new", { request: "Go" });
    assert.deepEqual(
      files.map(({ path }) => path),
      ["f.txt", "src/g.txt", "new/g.txt"],
    );
  });
  const session = { route: "session" };
  const files = { "src/a.js": "export const alpha = 1;\n", "src/b.js": "export const beta = 2;\n", ".env": "KEY" };
  const paths = (w) => w.summary.files.map(({ path }) => path);

  async function inspected(replies, { request = "Go", ...options } = {}) {
    const w = await rig.project({ files, ...options });
    rig.model.script(...replies);
    await w.act("new", { request });
    return w;
  }

  it("takes one request, and each write gets its instruction and the findings but no forms", async () => {
    const terms = { findings: "Nothing imports alpha.", checks: [{ command: "npm test" }, { manual: "Look" }] };
    const w = await inspected([submission([editOf("/src/a.js", "Make it 5"), editOf("./src/b.js")], terms)]);
    assert.deepEqual([w.summary.state, w.summary.notice, rig.model.requests.length], ["PROPOSED", undefined, 1]);
    assert.deepEqual([paths(w), w.checks.length], [["src/a.js", "src/b.js"], 2]);
    for (const ticked of [false, true]) await w.act("tick", { path: "src/a.js", ticked });
    await w.act("approve");
    await w.propose("export const alpha = 5;\n");
    const { system, prompt, tools } = rig.model.requests[1];
    assert.match(system, /Nothing imports alpha\.[\s\S]*alpha = 1[\s\S]*The change: Make it 5/);
    assert.doesNotMatch(system + prompt + tools, /BLOCKED|READY|submit_contract/);
  });

  it("starts with a map, the scripts, the system, and the files that the request names or finds", async () => {
    const project = { ...files, "src/c.js": "unrelated\n", "package.json": '{"scripts":{"test":"x","lint":"y"}}' };
    await inspected([submission([])], { files: project, request: "In a.js, double what beta holds" });
    const { system } = rig.model.requests[0];
    for (const part of [/^src\/c\.js$/m, /^npm test\nnpm run lint$/m, /run on \w+/, /alpha = 1/, /beta = 2/])
      assert.match(system, part);
    assert.doesNotMatch(system, /unrelated|\.env/);
  });

  it("shows nothing of a read tool that is turned off, and is not turned off itself by a released list", async () => {
    const policy = { enabled: ["search_codebase", "propose_write"], blocked: [] };
    await inspected([submission([])], { settings: { policy }, request: "Change alpha in a.js" });
    const { system, tools } = rig.model.requests[0];
    assert.doesNotMatch(system, /alpha = 1|src\/b\.js/);
    assert.deepEqual(tools, ["search_codebase", "submit_contract"]);
  });

  for (const [path, remedy] of [
    ["src/*.js", /pattern.*src\/a\.js, src\/b\.js/],
    ["src", /directory.*src\/a\.js/],
    ["../x.js", /outside/],
    ["src/guessed.js", /does not exist.*create/],
  ]) {
    it(`sends ${path} back with the remedy`, async () => {
      const w = await inspected([submission([editOf(path)]), submission([editOf("src/a.js")])]);
      assert.match(rig.model.requests[1].toolResults[0], remedy);
      assert.deepEqual([paths(w), w.summary.unresolved], [["src/a.js"], []]);
    });
  }

  it("leaves to the developer a hidden file at once, and a path that stays bad", async () => {
    assert.deepEqual((await inspected([submission([editOf(".env")])])).summary.unresolved, [".env"]);
    const w = await inspected(Array(3).fill(submission([editOf("src/", "Add a header")])));
    assert.deepEqual([paths(w), w.summary.unresolved, rig.model.requests.length], [[], ["src/"], 4]);
    await w.act("addFiles", { paths: ["src/b.js"], replacing: "src/" });
    assert.deepEqual(w.task.revisions.at(-1).contract.files, [editOf("src/b.js", "Add a header")]);
  });

  it("is corrected in its session, and a kept file whose instruction changes is written again", async () => {
    const w = await inspected([submission([editOf("src/a.js", "One")], { forbidden: "New files" })]);
    await w.act("approve");
    await w.writeAndKeep("export const alpha = 5;\n");
    rig.model.script(submission([editOf("src/a.js", "Two")]));
    await w.act("reply", { text: "More" });
    assert.deepEqual([rig.model.requests[2].prompts.at(-1), w.statuses], ["More", ["kept"]]);
    await w.act("approve");
    assert.deepEqual([w.statuses, w.task.revisions[1].contract.forbidden], [["todo"], "New files"]);
  });

  describe("in WRITE", () => {
    const approved = () => rig.approved({ files, modify: ["src/a.js", "src/b.js"] });
    const asking = (...wanted) =>
      call("request_changes", {
        reason: "It belongs elsewhere.",
        files: wanted.map((path) => ({ path, change: "Export it" })),
      });

    it("can be found to need nothing", async () => {
      const w = await approved();
      rig.model.script(call("request_changes", { reason: "It is already 1.", files: [] }));
      await w.act("authorize", session);
      const { needless, text } = w.task.steps[0];
      assert.deepEqual([needless, text, w.statuses], [true, "It is already 1.", ["todo", "todo"]]);
    });

    it("reopens an approved file, with what it needs", async () => {
      const w = await approved();
      await w.writeAndKeep("export const alpha = 5;\n");
      rig.model.script(asking("src/a.js"));
      assert.equal((await w.act("authorize", session)).state, "APPROVED");
      await w.propose("x\n");
      assert.match(rig.model.requests[2].system, /must change: Export it/);
    });

    it("gets any other file only by an amendment", async () => {
      const w = await approved();
      const before = tree(w.root);
      rig.model.script(asking("src/c.js", ".env"));
      const { state, unresolved } = await w.act("authorize", session);
      assert.deepEqual([state, paths(w).at(-1), unresolved], ["PROPOSED", "src/c.js", [".env"]]);
      await w.refuses(/amendment first/, "authorize", { ...session, path: "src/c.js" });
      assert.deepEqual(tree(w.root), before);
    });
  });
});
