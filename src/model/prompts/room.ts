import { sendable } from "../../workspace/reading/door.ts";
import type { Target } from "../../workspace/target.ts";
import { withoutMiddle } from "./attachments.ts";
import { sizeOf } from "./showing.ts";
import type { Shown } from "./types.ts";

export const NO_ROOM = "[Left out, for lack of room.]";

/** The characters that a prompt has left, and the project's files that it shows so far. */
export class Room {
  left: number;
  readonly shown: Shown[] = [];
  private readonly target: Target;

  constructor(target: Target, characters: number) {
    this.target = target;
    this.left = characters;
  }

  /** The most that one part should take, so that some is left for the others. */
  get share(): number {
    return this.left * 0.8;
  }

  /** The text if it fits whole. */
  take(text: string | undefined): string | undefined {
    if (text === undefined || text.length > this.left) return undefined;
    this.left -= text.length;
    return text;
  }

  /** The text, shortened to `most`. Where even that has no room, the model is told so. */
  async fit(text: string | undefined, most = this.share): Promise<string | undefined> {
    return text && (this.take(withoutMiddle(await sendable(this.target, text), most)) ?? NO_ROOM);
  }

  show(file: Shown): Shown {
    this.left -= sizeOf(file);
    this.shown.push(file);
    return file;
  }
}
