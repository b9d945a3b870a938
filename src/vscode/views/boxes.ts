import { isDeepStrictEqual } from "node:util";
import type * as vscode from "vscode";
import * as z from "zod";
import type { Ports } from "../../controller/ports.ts";
import { messageOf } from "../../errors.ts";
import type { Pointer, ToWebview } from "../../sidebar/protocol.ts";
import { type Attachment, attachment } from "../../task/values.ts";
import { completer } from "./completions.ts";
import { attachmentAt } from "./pointing.ts";

const SHOWN_REFUSALS = 10;
const storedChips = z.array(z.tuple([z.string(), z.array(attachment)])).catch([]);

/** The editor's half of the sidebar's text boxes: what is attached to each, and what `@` offers. */
export function textBoxes(ports: Ports, state: vscode.Memento, post: (message: ToWebview) => void) {
  const boxes = new Map<string, { attachments: Attachment[]; refusals: string[] }>();
  for (const [box, attachments] of storedChips.parse(state.get("chips"))) boxes.set(box, { attachments, refusals: [] });
  let adding: Promise<void> = Promise.resolve();
  let complete: ReturnType<typeof completer> | undefined;
  const inBox = (box: string) => boxes.get(box)?.attachments ?? [];

  function show(): void {
    const shown = [...boxes].map(([box, { attachments, refusals }]) => [
      box,
      { names: attachments.map(({ name }) => name), refusal: inWords(refusals) || undefined },
    ]);
    post({ type: "chips", boxes: Object.fromEntries(shown) });
  }

  /** A box's text outlasts a reload of the window, and so must its chips. */
  function store(): void {
    const filled = [...boxes].flatMap(([box, { attachments }]) => (attachments.length ? [[box, attachments]] : []));
    state.update("chips", filled).then(undefined, ports.log);
  }

  /** Files that are dropped or added together arrive one by one, so a refusal stays until the next `@` or removal. */
  async function add(box: string, pointer: Pointer): Promise<void> {
    const { refusals = [] } = boxes.get(box) ?? {};
    try {
      const added = await attachmentAt(pointer, ports.target);
      boxes.set(box, { attachments: withAdded(inBox(box), added), refusals });
    } catch (error) {
      boxes.set(box, { attachments: inBox(box), refusals: [...new Set([...refusals, messageOf(error)])] });
    }
    store();
    show();
  }

  return {
    show,
    attach: (box: string, pointer: Pointer) => (adding = adding.then(() => add(box, pointer))),
    /** With no name, everything. */
    detach(box: string, name?: string): void {
      boxes.set(box, {
        attachments: name === undefined ? [] : inBox(box).filter((each) => each.name !== name),
        refusals: [],
      });
      store();
      show();
    },
    attachedTo: (box: string) => adding.then(() => inBox(box)),
    /** `root` is the task's folder, if the box is a task's. Each new `@` lists the files again. */
    async complete(query: string, root?: string): Promise<void> {
      if (!query) {
        for (const box of boxes.values()) box.refusals = [];
        show();
      }
      const roots = root === undefined ? await ports.folders() : [root];
      if (!query || !complete) complete = completer(roots.map(ports.target));
      post({ type: "completions", query, completions: await complete(query) });
    },
  };
}

/** Two things can have one name, as every pasted picture is image.png. The second gets a number, unless it is the same. */
function withAdded(attachments: Attachment[], added: Attachment): Attachment[] {
  const contentOf = ({ path, lines, text, picture }: Attachment) => [path, lines, text, picture?.data];
  for (let number = 1; ; number++) {
    const name = number > 1 ? `${added.name} (${number})` : added.name;
    const namesake = attachments.find((each) => each.name === name);
    if (!namesake) return [...attachments, { ...added, name }];
    if (isDeepStrictEqual(contentOf(namesake), contentOf(added))) return attachments;
  }
}

function inWords(refusals: string[]): string {
  const more = refusals.length - SHOWN_REFUSALS;
  return [...refusals.slice(0, SHOWN_REFUSALS), ...(more > 0 ? [`${more} more could not be attached.`] : [])].join(
    "\n",
  );
}
