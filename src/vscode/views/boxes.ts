import type { Ports } from "../../controller/ports.ts";
import { messageOf } from "../../errors.ts";
import type { Pointer, ToWebview } from "../../sidebar/protocol.ts";
import type { Attachment } from "../../task/events.ts";
import { completer } from "./completions.ts";
import { attachmentAt } from "./pointing.ts";

/** The editor's half of the sidebar's text boxes: what is attached to each, and what `@` offers. */
export function textBoxes(ports: Ports, post: (message: ToWebview) => void) {
  const boxes = new Map<string, { attachments: Attachment[]; refusals: string[] }>();
  let adding: Promise<void> = Promise.resolve();
  let complete: ReturnType<typeof completer> | undefined;
  const inBox = (box: string) => boxes.get(box)?.attachments ?? [];

  function show(): void {
    const shown = [...boxes].map(([box, { attachments, refusals }]) => [
      box,
      { names: attachments.map(({ name }) => name), refusal: refusals.slice(0, 10).join("\n") || undefined },
    ]);
    post({ type: "chips", boxes: Object.fromEntries(shown) });
  }

  /** Files that are dropped or added together arrive one by one, so a refusal stays until the next `@` or removal. */
  async function add(box: string, pointer: Pointer): Promise<void> {
    const { refusals = [] } = boxes.get(box) ?? {};
    try {
      const added = await attachmentAt(pointer, ports.target);
      // Every pasted picture is called image.png.
      if (added.picture && !added.path && inBox(box).some(({ name }) => name === added.name))
        added.name += ` (${inBox(box).length + 1})`;
      boxes.set(box, { attachments: [...inBox(box).filter(({ name }) => name !== added.name), added], refusals });
    } catch (error) {
      boxes.set(box, { attachments: inBox(box), refusals: [...new Set([...refusals, messageOf(error)])] });
    }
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
