import assert from "node:assert/strict";
import { until } from "../../support/agent.js";
import { call, useRig } from "../../support/task-rig.js";

describe("task: reading dependencies", () => {
  const rig = useRig();
  const files = {
    ".gitignore": "node_modules\nenv\nprivate\n",
    "node_modules/dep/index.js": "needle in dep\n",
    "node_modules/dep/.env": "CANARY\n",
    "env/lib/site-packages/mod.py": "needle in mod\n",
    ".clineignore": "node_modules/closed\n",
    "node_modules/closed/index.js": "CANARY\n",
    "private/vendor/prices.txt": "CANARY\n",
    "private/notes.txt": "needle CANARY\n",
  };
  const reading = (...paths) => call("read_files", { files: paths.map((path) => ({ path })) });
  const results = () => rig.model.requests.at(-1).toolResults.map((result) => JSON.stringify(result));

  it("takes one click for the project, opens nothing else, and is searched only by path", async () => {
    const w = await rig.project({ files, git: true });
    rig.model.script(
      reading(
        "node_modules/dep/index.js",
        "node_modules/dep/.env",
        "private/notes.txt",
        "private/vendor/prices.txt",
        "node_modules/closed/index.js",
      ),
      call("search_codebase", { queries: ["needle"] }),
      call("search_codebase", { queries: ["needle"], path: "node_modules/dep" }),
      "Done",
    );
    await w.begin("new", { request: "Go" });
    await until(() => w.live.questions[0]);
    await w.click("Allow for this project");
    assert.deepEqual(
      results().map((result) => /needle in dep/.test(result)),
      [true, false, true],
    );
    assert.doesNotMatch(results().join(), /CANARY/);

    rig.model.script(reading("env/lib/site-packages/mod.py"), "Done");
    await (await w.restart()).act("new", { request: "Again" });
    assert.match(results()[0], /needle in mod/);
  });

  it("asks again for another project, and only once in a task if it is denied", async () => {
    const { storage } = await rig.project();
    const w = await rig.project({ files, git: true, storage });
    rig.model.script(reading("node_modules/dep/index.js"), "Done", reading("env/lib/site-packages/mod.py"), "Done");
    await w.begin("new", { request: "Go" });
    await until(() => w.live.questions[0]);
    await w.click("Deny");
    await w.act("reply", { text: "Again" });
    assert.doesNotMatch(results().join(), /needle/);
  });
});
