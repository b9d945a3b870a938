import { call } from "../record/replies.js";
import { git, pathsOf } from "./checkout.js";

/** Has the scripted model plan the commit's files, and draft each exactly as the commit left it. */
export function playCommit(model, root, { id, check }) {
  const files = pathsOf(root, id).map((path) => ({ path, action: "edit", change: `As in commit ${id}` }));
  model.reset();
  model.script(call("submit_contract", { goal: `Make commit ${id}.`, files, checks: [{ command: check }] }));
  model.respond(({ marker }) => {
    const path = marker.match(/^WRITE (.+)/)?.[1];
    if (!path) return { status: 400, message: `The scripted model has no reply for ${marker}.` };
    return call("propose_write", { content: git(root, ["show", `${id}:${path}`]) });
  });
}
