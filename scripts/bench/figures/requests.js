import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { files, request, respond } from "../../../test/support/demo.js";
import { startDefaultCline, tcafSizedEnvelope, writePrompt } from "../default-cline.js";
import { startHeadless } from "../headless.js";

const [{ path, edits, after }] = files;

export async function measure(rig) {
  assert.equal(edits.length, 2);
  const theirs = await defaultWrite(rig);
  const builtIn = await ourWrite(rig, request);
  const tcaf = await ourWrite(rig, tcafSizedEnvelope);
  const against = "default session";
  const bytes = { unit: "KB", baseline: kilobytesOf(theirs), against, ratio: 0.2 };
  const count = Math.max(builtIn.length, tcaf.length);
  return [
    { name: "Model requests for a two-hunk write", value: count, baseline: theirs.length, against, atMost: 1 },
    { name: "Bytes sent for it, built-in envelope", value: kilobytesOf(builtIn), ...bytes },
    { name: "Bytes sent for it, 14 KB envelope", value: kilobytesOf(tcaf), ...bytes, ratio: undefined },
  ];
}

const kilobytesOf = (requests) => requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000;

async function ourWrite(rig, request) {
  const root = rig.sample();
  rig.model.respond(respond);
  const { act, stop } = await startHeadless({ root, workerPath: await rig.workerPath(), baseUrl: rig.model.baseUrl });
  await act("new", { request, builtIn: true });
  await act("approve");
  rig.model.requests.length = 0;
  await act("authorize", { route: "session" });
  await act("apply");
  await stop();
  assert.equal(readFileSync(join(root, path), "utf8"), after);
  return [...rig.model.requests];
}

/** At its best: both hunks are in one reply, though Cline's `editor` takes only one a call. */
async function defaultWrite(rig) {
  const root = rig.sample();
  const file = join(root, path);
  rig.model.script(
    { calls: [{ name: "read_files", input: { files: [{ path: file }] } }] },
    { calls: edits.map((edit) => ({ name: "editor", input: { path: file, ...edit } })) },
    "Done.",
  );
  const cline = await startDefaultCline();
  await cline.session(root, rig.model.baseUrl, writePrompt(path));
  cline.stop();
  assert.equal(readFileSync(file, "utf8"), after);
  return [...rig.model.requests];
}
