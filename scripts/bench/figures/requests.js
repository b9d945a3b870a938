import assert from "node:assert/strict";
import { draftFor } from "../../../src/task/drafts.ts";
import { git } from "../../../test/support/target.js";
import { useBubblewrap } from "../../setup/bubblewrap.js";
import { prepare, restore } from "../../try-projects/prepare.js";
import { startDefaultCline } from "../default-cline.js";
import { startHeadless } from "../headless.js";
import { click } from "../tasks/click.js";
import { inTurns, kilobytesOf, sharedBy } from "../tasks/counting.js";
import { isForComments, isForSlip, replyTo, shortestWay } from "../tasks/scripted.js";
import { ufo } from "../tasks/ufo.js";

export async function measure(rig) {
  await useBubblewrap();
  return [
    ...(await rowsFor(rig, click, { kilobytes: 74 })),
    ...(await rowsFor(rig, ufo, { kilobytes: 130, turns: 5 })),
  ];
}

async function rowsFor(rig, task, most) {
  const project = await prepare(task.project);
  const ours = await recorded(rig, project, () => rehearse(rig, task, project.root));
  const theirs = await recorded(rig, project, () => defaultSession(rig, task, project.root));
  assert.equal(ours.diff, theirs.diff);

  const [requests, answers] = [false, true].map((is) => ours.requests.filter((asked) => isForComments(asked) === is));
  const firstWrites = requests.filter(
    (asked) => asked.marker.startsWith("WRITE") && asked.toolResults.length === 0 && !isForSlip(asked),
  );
  const { prefixBytes, share, later } = sharedBy(firstWrites);
  for (const asked of requests) console.error(`${project.name}, ${described(asked)}`);
  for (const line of later) console.error(`${project.name}, shared after the prefix: ${line.slice(0, 80)}`);

  const beside = (count) => ({ value: count(requests), baseline: count(theirs.requests), against: "default session" });
  return [
    { name: "requests", ...beside((all) => all.length) },
    { name: "requests that wait for one another", ...beside((all) => all.at(-1).turn), atMost: most.turns },
    { name: "bytes sent", ...beside(kilobytesOf), unit: "KB", atMost: most.kilobytes },
    ...(task.slip
      ? [{ name: "requests for a formatting slip", value: requests.filter(isForSlip).length, atMost: 0 }]
      : []),
    ...(task.comments
      ? [
          { name: "requests for three comments on two files", value: answers.length, atMost: 2 },
          {
            name: "of those, waiting for one another",
            value: new Set(answers.map(({ turn }) => turn)).size,
            atMost: 1,
          },
          { name: "bytes sent for them", value: kilobytesOf(answers), unit: "KB", atMost: 45 },
        ]
      : []),
    { name: "the prefix that WRITE requests share", value: prefixBytes / 1000, unit: "KB" },
    { name: "its part of those requests", value: 100 * share, unit: "%" },
    { name: "what they share after it", value: Buffer.byteLength(later.join("")) / 1000, unit: "KB", atMost: 0 },
  ].map((row) => ({ ...row, name: `${project.name}: ${row.name}` }));
}

const described = (asked) =>
  `turn ${asked.turn}: ${asked.marker}${asked.toolResults.length ? ", after a read" : ""}, ${kilobytesOf([asked]).toFixed(1)} KB`;

/** The requests that `work` sends and the change that it makes, which is then taken back. */
async function recorded({ model }, project, work) {
  model.reset();
  await work();
  git(project.root, "add", "-A");
  const diff = String(git(project.root, "diff", "--cached"));
  await restore(project);
  return { requests: [...model.requests], diff };
}

async function rehearse(rig, task, root) {
  rig.model.respond(inTurns((asked) => replyTo(asked, task, root)));
  const { controller, act, stop } = await startHeadless({
    root,
    workerPath: await rig.workerPath(),
    baseUrl: rig.model.baseUrl,
    // What a hosted model gets by default.
    settings: { sessionsAtOnce: 4 },
    rehearsal: { mode: "auto" },
  });
  try {
    const planned = await act("new", { request: task.request, builtIn: true });
    assert.equal(planned.state, "PROPOSED", JSON.stringify(planned));
    const rehearsed = await act("approve", { goal: "rehearse" });
    assert.equal(rehearsed.rehearsal?.status, "passed", JSON.stringify(rehearsed));
    for (const { path, on, text } of task.comments ?? []) {
      const { task: state, contents } = controller.open;
      const lines = (await contents.text(draftFor(state, path).proposal.after)).split("\n");
      await act("comment", { path, line: lines.findIndex((line) => line.includes(on)) + 1, text });
    }
    if (task.comments) await act("sendComments");
    await act("applyAll");
  } finally {
    await stop();
  }
}

async function defaultSession({ model }, task, root) {
  const replies = shortestWay(task, root);
  model.respond(inTurns(() => replies.shift(), 0));
  const cline = await startDefaultCline();
  await cline.session(root, model.baseUrl, task.request);
  cline.stop();
  assert.match(model.requests.at(-1).toolResults.at(-1), /\d+ passed/);
}
