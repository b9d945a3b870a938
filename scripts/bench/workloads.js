import { readFileSync } from "node:fs";
import { createTask, setCurrent, storeFor } from "../../src/store/tasks.ts";
import { files, request, respond } from "../../test/support/demo.js";
import { editing } from "../../test/support/replies.js";
import { startHeadless } from "./headless.js";

/** A table of at least this many bytes, with no two lines alike. No language server takes an interest in it. */
export function table(bytes) {
  const rows = [];
  for (let size = 0; size < bytes; size += rows.at(-1).length) {
    rows.push(
      `row-${rows.length},customer ${(rows.length * 7919) % 10_007},an ordinary remark,${rows.length % 97}.50\n`,
    );
  }
  return rows.join("");
}

export const tableEdit = editing("row-7,", "row-seven,");

/** Stores tasks with the same events as a real one. The last is left current. */
export async function storeTasks(storage, root, count, events) {
  const store = storeFor(storage, root);
  let journal;
  for (let made = 0; made < count; made++) journal = await createTask(store, events);
  await setCurrent(store, journal.task.id);
  return store;
}

/** The events of the sample task, run from its request to its last kept file. */
export async function sampleEvents(rig) {
  rig.model.respond(respond);
  const headless = await startHeadless({
    root: rig.sample(),
    workerPath: await rig.workerPath(),
    baseUrl: rig.model.baseUrl,
  });
  await headless.act("new", { request, builtIn: true });
  await headless.act("approve");
  for (const _ of files) {
    await headless.act("authorize", { route: "session" });
    await headless.act("apply");
  }
  await headless.act("keep");
  const { file } = headless.controller.open.journal;
  await headless.stop();
  const [, ...lines] = readFileSync(file, "utf8").trim().split("\n");
  return lines.flatMap((line) => JSON.parse(line).events);
}
