import { resolve } from "node:path";
import * as z from "zod";
import type { HostTool } from "../agent/agent.ts";
import { limits } from "../limits.ts";
import type { Proposal } from "../task/events.ts";
import type { Authorization } from "../task/state.ts";
import { compare } from "../workspace/compare.ts";
import { applyEdits, rewrite } from "../workspace/edits.ts";
import { writeText } from "../workspace/text.ts";
import type { OpenTask } from "./open-task.ts";

// No path is asked for, but models add one out of habit.
const addedPath = z.string().nullish();
const edit = z.strictObject({ old_text: z.string(), new_text: z.string(), path: addedPath });
// Strict providers fill unused fields with null.
const proposalInput = z.strictObject({
  edits: z.array(edit).nullish(),
  content: z.string().nullish(),
  delete: z.boolean().nullish(),
  summary: z.string().nullish(),
  path: addedPath,
});

// In words, since a small model copies an example's placeholders into the file.
const forms =
  "Call propose_write again with exactly one of edits (a list of old_text and new_text), content and delete.";

const inputSchema = {
  type: "object",
  properties: {
    edits: {
      type: "array",
      items: {
        type: "object",
        properties: {
          old_text: { type: "string", description: "Copied exactly; occurs once in the file" },
          new_text: { type: "string" },
        },
        required: ["old_text", "new_text"],
      },
    },
    content: { type: "string", description: "The file's whole new text, in place of edits" },
    delete: { type: "boolean" },
    summary: { type: "string" },
  },
};

/** The model's only way towards a write. It has no path, and it changes nothing in the project. */
export function proposeTool(
  open: OpenTask,
  authorization: Authorization,
  before: string,
  onProposal: (proposal: Proposal) => void,
): HostTool {
  return {
    name: "propose_write",
    description: "Propose this step's one write. Give only one of edits, content and delete, and a one-line summary.",
    inputSchema,
    endsRun: true,
    describe: () => `Propose a change to ${authorization.path}`,
    async run(input) {
      const { after, summary } = await intended(input, open.task.root, authorization, before);
      const proposal = await propose(open, authorization, before, after);
      if (proposal.after === authorization.origin.before)
        return "The file is already like that, so nothing was proposed.";
      onProposal({ ...proposal, summary, edited: false });
      return "The developer will review the proposal.";
    },
  };
}

/** Turns the text that a file should have, or null for none, into stored bytes and what to say about them. */
export async function propose(
  open: OpenTask,
  { path, origin }: Authorization,
  before: string,
  after: string | null,
): Promise<Omit<Proposal, "edited">> {
  const bytes = after === null ? null : await writeText(open.target, { text: after, encoding: origin.encoding });
  if (bytes && bytes.length > limits.fileBytes) {
    throw new Error(`The file would be larger than the limit of ${limits.fileBytes / 2 ** 20} MB.`);
  }
  const [hash, { added, removed, warnings }] = await Promise.all([
    bytes && open.put(bytes),
    compare(path, before, after ?? ""),
  ]);
  return { after: hash, added, removed, warnings: after === null ? ["This deletes the file."] : warnings };
}

async function intended(input: unknown, root: string, { path, origin }: Authorization, before: string) {
  const parsed = proposalInput.safeParse(input);
  if (!parsed.success) {
    throw new Error(`${z.prettifyError(parsed.error)}\n${forms}`);
  }
  const { edits, content, delete: remove } = parsed.data;
  const named = [parsed.data, ...(edits ?? [])].flatMap((part) => part.path || []);
  if (named.some((other) => other !== path && resolve(root, other.replaceAll("\\", "/")) !== resolve(root, path))) {
    throw new Error(`propose_write takes no path: it always applies to ${path}. Other files get their own steps.`);
  }
  const summary = parsed.data.summary?.slice(0, 500) || undefined;
  const others = [edits?.length, remove].filter(Boolean).length;
  // An empty content beside another form is a filled-in blank, not a wish to empty the file.
  if (others + Number(others ? Boolean(content) : typeof content === "string") !== 1) {
    const given = Object.entries({ content, edits: edits?.length, delete: remove }).filter(([, value]) => value);
    throw new Error(`You gave ${given.map(([name]) => name).join(" and ") || "no change"}. ${forms}`);
  }
  if (remove) return { after: null, summary };
  if (!edits?.length) return { after: await rewrite(before, content ?? ""), summary };
  if (origin.before === null) throw new Error(`${path} does not exist yet. Give its whole text as content.`);
  return { after: await applyEdits(before, edits), summary };
}
