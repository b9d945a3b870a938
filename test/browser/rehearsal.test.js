import assert from "node:assert/strict";
import { cause, contract, files, request, respondWithFault, settingsFor } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { sleeper } from "../support/stage.js";
import { git, makeProject, putFiles } from "../support/target.js";
import { call, editOf, proposal, submission } from "../support/task-rig.js";

const mode = process.platform === "linux" ? "auto" : "copy";

describe("a rehearsal, by clicks", () => {
  const me = developer({ settings: (model) => settingsFor(model, "scripted", mode) });
  afterEach(() => me.reset());
  const look = async (name) => {
    await me.window.screenshot(`rehearsal-${name}`);
    assert.deepEqual(await me.window.axe(), []);
  };
  async function ask(text) {
    await me.run("new");
    await me.type("Request", text);
    await me.click("Inspect and propose a contract");
  }

  it("takes a feature whose first draft fails a test to PASS, in five actions and one review", async () => {
    me.model.respond(respondWithFault);
    await ask(request);
    await me.sees("with up to 3 rounds of repair");
    await look("offer");
    await me.click("Approve and rehearse");
    await me.sees("3 drafts to review: rehearsal passed");
    const frame = await me.window.sidebar();
    assert.equal(await frame.getByText(cause.slice(-30)).filter({ visible: true }).count(), 0);
    await frame.getByRole("heading", { name: "Earlier rehearsals" }).click();
    await me.sees(cause.slice(-30));
    await until("the diff", async () => (await me.tabs()).some((label) => label.startsWith("Task Contract: drafts")));
    await look("passed");
    assert.deepEqual(
      [git(me.root, "status", "--porcelain"), (await me.window.current()).rehearsal],
      ["", { status: "passed", rounds: 1, newFailures: [], oldFailures: [], lostTests: [] }],
    );
    await me.click("Apply and run the checks");
    await me.click("Accept");
    await me.when(({ state, outcome }) => state === "ACCEPTED" && outcome === "PASS");
    assert.deepEqual([me.actions, ...files.map(({ path }) => me.read(path))], [5, ...files.map(({ after }) => after)]);
  });

  it("finds a bug by running it, in six actions and with no terminal", async () => {
    const { path, before } = files[0];
    putFiles(me.root, { [path]: before.replace("title.trim(), priority", "title, priority") });
    const command = `node -e "import('./src/task.js').then((m) => console.log([m.createTask(1, ' x ').title]))"`;
    me.model.script(
      call("try_command", { command }),
      submission([editOf(path)], { checks: [{ command: "npm test" }] }),
      proposal(before),
    );
    await ask("Titles look odd");
    await me.sees(/^Try this in/);
    await look("try");
    await me.click("Allow once");
    await me.click("Approve and rehearse");
    assert.match(JSON.stringify(me.model.requests[1].toolResults), /' x '/);
    await me.click("Apply and run the checks");
    await me.click("Accept");
    await me.when(({ state, outcome }) => state === "ACCEPTED" && outcome === "PASS");
    assert.equal(me.actions, 6);
  });

  it("shows a generated file's diff and a failure, and turns stale on an edit", async () => {
    const command = `node -e "fs.writeFileSync('list.txt', fs.readFileSync('a.txt'))"`;
    const entries = [
      { path: "a.txt", action: "create", change: "Add it" },
      { path: "list.txt", action: "generate", change: "", command },
    ];
    const failing = `node -e "for (i = 0; i < 60; i++) console.log(i == 30 ? 'not' + ' ok: wanted b' : i);process.exit(1)"`;
    me.model.script(
      submission(entries, { checks: [{ command: failing }] }),
      proposal("a\n"),
      call("request_changes", { reason: "The check itself is wrong.", files: [] }),
    );
    await ask("Make a list");
    await me.click("Approve and rehearse");
    await me.sees("2 drafts to review: rehearsal failed");
    await look("failed");
    const isInSight = await (await me.window.sidebar()).getByText("not ok: wanted b").evaluate((line) => {
      const [inner, box] = [line, line.closest(".code")].map((element) => element.getBoundingClientRect());
      return inner.top >= box.top - 1 && inner.bottom <= box.bottom;
    });
    assert.ok(isInSight, "The output should open at its failing line.");
    await me.click("list.txt");
    assert.equal((await me.seesDiff("list.txt (as rehearsed)")).modified, "a\n");
    putFiles(me.root, { "README.md": "Changed\n" });
    await me.sees("2 drafts to review: rehearsal stale");
  });

  it("names a fault of the sandbox, and removes it with one click", async function () {
    if (mode !== "auto") this.skip();
    putFiles(me.root, { ".env": "DB_PASSWORD=Tr0ub4dor-horse-91\n" });
    await me.approve(contract.replace("`npm test`", "`cat .env`"));
    await me.run("rehearse");
    await me.sees("3 drafts to review: rehearsal inconclusive");
    await look("inconclusive");
    await me.click("Give it the secrets and rehearse");
    await me.sees("3 drafts to review: rehearsal passed");
    await look("allowed");
    await me.click("Take back what you allowed");
  });

  it("runs in a guarded copy where the sandbox hides a folder, and removes that copy on request", async function () {
    if (mode !== "auto") this.skip();
    const beside = makeProject({ "data.txt": "data" }, { git: false });
    await me.approve(contract.replace("`npm test`", `\`cat ${beside}/data.txt\``));
    await me.run("rehearse");
    await me.click("Rehearse in a copy");
    await me.sees("The rehearsal passed in a copy");
    await look("copy");
    await me.click("Take back what you allowed");
    await me.window.command("Remove the Copies That Rehearsals Keep");
    await me.window.page
      .getByText(/^Removed \d+ cop/)
      .first()
      .waitFor();
  });

  it("shows the output as it comes, and keeps the drafts through a reload", async () => {
    const { command, count } = sleeper();
    await me.approve(contract.replace("`npm test`", `\`echo halfway; ${command}\``));
    await me.run("rehearse");
    // The run without the drafts prints the same, while they are still being made.
    await me.when(({ files }) => files.every(({ status }) => status === "proposed"));
    await me.sees(/^halfway$/);
    await look("running");
    await me.window.reload();
    await me.sees("The drafts are kept");
    await until("the command to end", () => count() === 0);
    assert.deepEqual(
      (await me.window.current()).files.map(({ status }) => status),
      ["proposed", "proposed", "proposed"],
    );
  });
});
