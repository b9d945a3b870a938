// One job at one size. A process of its own gives it a peak of memory that no other job has raised.
import assert from "node:assert/strict";
import { pastTasks } from "../../src/store/tasks.ts";
import { contractOn } from "../../test/support/replies.js";
import { startModel } from "../../test/support/scripted-model.js";
import { makeProject, putFiles } from "../../test/support/target.js";
import { startHeadless } from "./headless.js";
import { memoryOf, timed } from "./sampling.js";
import { table, tableEdit } from "./workloads.js";

const { job, size, workerPath } = JSON.parse(process.argv[2]);
const root = makeProject();
const model = await startModel();
const { act, agent, stop } = await startHeadless({ root, workerPath, baseUrl: model.baseUrl });

/** Each prepares its input, and gives the work to be timed. */
const jobs = {
  history: (store) => async () => assert.ok((await pastTasks(store)).every(({ status }) => status !== "unreadable")),
  contract: (count) => writing(count, 4000),
  file: (bytes) => writing(1, bytes),
  reply(bytes) {
    const remarks = "A remark on `a.csv`, with **emphasis**, that runs to the end of its line.\n\n";
    const text = `${"".padEnd(bytes, remarks)}\n\n${contractOn(["a.csv"])}`;
    model.respond({ text: text.match(/[\s\S]{1,64}/g) });
    return async () => assert.equal((await act("new", { request: "Change it", builtIn: true })).state, "PROPOSED");
  },
};

function writing(count, bytes) {
  const paths = Array.from({ length: count }, (_, index) => `table-${index}.csv`);
  putFiles(root, Object.fromEntries(paths.map((path) => [path, table(bytes)])));
  model.respond(tableEdit);
  return async () => {
    await act("importContract", { text: contractOn(paths) });
    await act("approve");
    for (const _ of paths) {
      await act("authorize", { route: "session" });
      await act("apply");
    }
    assert.ok((await act("keep")).files.every(({ status }) => status === "kept"));
  };
}

await agent.providers();
const memory = () => process.resourceUsage().maxRSS / 1024 + memoryOf(agent.pid());
const idle = memory();
await writing(1, 4000)();
const time = await timed(jobs[job](size));
console.log(JSON.stringify({ time, memory: memory() - idle }));
await Promise.all([stop(), model.close()]);
