import { globSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { contractOn } from "../../../test/support/replies.js";
import { makeProject } from "../../../test/support/target.js";
import { startHeadless } from "../headless.js";
import { table, tableEdit } from "../workloads.js";

export async function measure(rig) {
  const [baseline, value] = [await storedFor(rig, 20), await storedFor(rig, 200)];
  return [{ name: "Storage of a 200-file task", value, unit: "KB", baseline, against: "20 files", ratio: 12 }];
}

async function storedFor(rig, count) {
  const paths = Array.from({ length: count }, (_, index) => `table-${index}.csv`);
  const root = makeProject(Object.fromEntries(paths.map((path) => [path, `${path}\n${table(4000)}`])));
  rig.model.respond(tableEdit);
  const { act, controller, stop } = await startHeadless({
    root,
    workerPath: await rig.workerPath(),
    baseUrl: rig.model.baseUrl,
  });
  await act("importContract", { text: contractOn(paths) });
  await act("approve");
  for (const _ of paths) {
    await act("authorize", { route: "session" });
    await act("apply");
  }
  const directory = dirname(controller.open.journal.file);
  await stop();
  return (
    globSync(["journal.jsonl", "blobs/*"], { cwd: directory }).reduce(
      (sum, name) => sum + statSync(join(directory, name)).size,
      0,
    ) / 1000
  );
}
