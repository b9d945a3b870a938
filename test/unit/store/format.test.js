import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { shelfFor } from "../../../src/store/places.ts";
import { pastTasks, setCurrent, taskDirectory } from "../../../src/store/shelf.ts";
import { eventSchema } from "../../../src/task/events.ts";
import { recordOf } from "../../../src/task/record.ts";
import { startController } from "../../support/headless.js";
import { makeProject } from "../../support/target.js";

// Users hold tasks like this one. Never regenerate it: a new format gets a fixture beside it.
const fixture = fileURLToPath(new URL("../../fixtures/stored/format-1", import.meta.url));
const [header, ...lines] = readFileSync(join(fixture, "journal.jsonl"), "utf8").split(/(?<=\n)/);

describe("store: a task of format 1", () => {
  it("is read with no field dropped", () => {
    const events = lines.flatMap((line) => JSON.parse(line).events);
    for (const event of events) assert.deepEqual(eventSchema.parse(event), event);
    assert.equal(new Set(events.map((event) => event.type)).size, 29);
  });

  it("opens whole, and can still be undone", async () => {
    const after = { "f.txt": "\ufeffA\r\nB\r\n", "new/g.txt": "g\n", "manual.txt": "M\n" };
    const [root, storage] = [after, {}].map((files) => makeProject(files, { git: false }));
    const shelf = shelfFor(storage, root);
    const { id, ...rest } = JSON.parse(header);
    const directory = taskDirectory(shelf, id);
    cpSync(fixture, directory, { recursive: true });
    writeFileSync(join(directory, "journal.jsonl"), `${JSON.stringify({ id, ...rest, root })}\n${lines.join("")}`);
    await setCurrent(shelf, id);

    const { controller, act } = await startController({ roots: [root], storage });
    const { state, outcome, files, checks } = controller.summary();
    assert.deepEqual([state, outcome], ["COMMITTED", "FAIL"]);
    assert.equal(files.map((file) => file.status).join(), "kept,kept,kept,kept,skipped");
    assert.equal(checks.map((check) => check.status).join(), "passed,passed,failed");
    const [{ title, status }] = await pastTasks(shelf);
    assert.deepEqual([title, status], ["Change some files.", "committed"]);

    const { open } = controller;
    const { revisions, writes, acceptance, review } = recordOf(open.task, open.disk);
    assert.deepEqual([revisions.length, acceptance.reason, review.verdict], [2, "Lint is broken", "PASS"]);
    assert.equal(writes.map(({ by }) => by).join(), "proposal,undo,edited proposal,proposal,proposal,manual route");
    for (const step of open.task.steps)
      assert.match(await open.text(step.prompt, "utf8"), /Change some files|All of them/);

    await act("undoTask");
    await controller.dispose();
    const found = readdirSync(root).map((name) => [name, readFileSync(join(root, name), "utf8")]);
    assert.deepEqual(Object.fromEntries(found), {
      "f.txt": "\ufeffa\r\nb\r\n",
      "manual.txt": "m\n",
      "old.txt": "old\n",
    });
  });
});
