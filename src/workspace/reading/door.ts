import type { Span } from "../../text/keys/forms.ts";
import { type Hidden, hiddenIn } from "../../text/keys/placeholders.ts";
import type { Sendable } from "../../text/sendable.ts";
import { plainTitle, titleFrom } from "../../text/title.ts";
import { locate } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { knownSecrets } from "./secrets.ts";
import { type Visibility, visibilityOf, whyHidden } from "./visibility.ts";

// The one way by which text reaches a model. The agent takes only what has been through it, and so does all code that
// cuts a text to size, because half of a key can no longer be recognised and hidden.

interface Source {
  /** The project file that the text is from, or is about. */
  path?: string;
  /** The part of the text that is wanted. All of it is searched for keys. */
  range?: Span;
  /** Saves reading the ignore files again, where one operation sends many files. */
  visibility?: Visibility;
}

/** The text with a placeholder for each key. Throws if it is from a file that the model may not read. */
export async function sendable(target: Target, text: string, source?: Source): Promise<Sendable> {
  return (await throughDoor(target, text, source)).text;
}

/** The same, with what each placeholder stands for. */
export async function throughDoor(target: Target, text: string, { path, range, visibility }: Source = {}) {
  if (path !== undefined && !target.chosen?.includes(path)) {
    const judge = visibility ?? (await visibilityOf(target));
    const why = whyHidden(await judge.verdictAt(await locate(target.root, path)));
    if (why) throw new Withheld(`${path} ${why}, so it is not sent to the model.`);
  }
  return (await hiddenIn(text, await knownSecrets(target), range)) as Hidden & { text: Sendable };
}

/** The title to store with a text, if its start holds a secret that is known only by its value. */
export async function titleToStore(target: Target, text: string): Promise<{ title?: string }> {
  const title = titleFrom(text, await knownSecrets(target));
  return title === plainTitle(text) ? {} : { title };
}

export class Withheld extends Error {}
