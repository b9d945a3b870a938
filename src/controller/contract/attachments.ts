import { limits } from "../../limits.ts";
import type { Contents } from "../../store/contents.ts";
import type { Attachment, TaskEvent } from "../../task/events.ts";
import { refuse, requireSize } from "../../task/refusal.ts";
import { hideKeys } from "../../text/keys.ts";
import { locate } from "../../workspace/files/paths.ts";
import { kindAt } from "../../workspace/reading/drafts.ts";
import { isReadable, visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";

/** With paths from the project's root. What the model may not read is refused by its name. */
export async function admitted(target: Target, given: Attachment[] = []): Promise<Attachment[]> {
  if (given.length > limits.attachments)
    refuse(`At most ${limits.attachments} things can be attached. Attach their folder.`);
  const pictures = given.reduce((sum, { picture }) => sum + (picture?.data.length ?? 0) * 0.75, 0);
  if (pictures > limits.pictureBytes) refuse(`Pictures can be at most ${limits.pictureBytes / 2 ** 20} MB together.`);
  const visibility = given.some(({ path }) => path !== undefined) && (await visibilityOf(target));
  async function admit(attachment: Attachment): Promise<Attachment> {
    const { name, path, text = "" } = attachment;
    requireSize(text, limits.typedBytes, `${name}, as an attachment,`);
    if (path === undefined || !visibility) return attachment;
    const location = await locate(target.root, path);
    const kind = await kindAt(target, location.real);
    const verdict = await visibility.verdictAt(location, kind === "folder");
    if (!isReadable(verdict))
      refuse(
        `${location.spelled} ${verdict === "secret" ? "may hold secrets" : "is ignored by git or .clineignore"}, so it cannot be attached.`,
      );
    if (kind !== "file" && kind !== "folder")
      refuse(`${location.spelled} is no file of the project, so it cannot be attached.`);
    return { ...attachment, path: kind === "folder" ? `${location.real || "."}/` : location.real };
  }
  return Promise.all(given.map(admit));
}

/** `path` is the file whose feedback they come with. */
export async function attached(contents: Contents, given: Attachment[], path?: string): Promise<TaskEvent[]> {
  const store = async ({ picture, text, ...rest }: Attachment) => ({
    ...rest,
    text: text && (await hideKeys(text)),
    picture: picture && { ...picture, data: await contents.put(Buffer.from(picture.data, "base64")) },
  });
  return given.length ? [{ type: "attached", attachments: await Promise.all(given.map(store)), path }] : [];
}

export async function readableAmong<T extends { path: string }>(target: Target, items: T[]): Promise<T[]> {
  const visibility = items.length > 0 && (await visibilityOf(target));
  const verdicts = visibility ? await Promise.all(items.map(({ path }) => visibility.verdictOf(path))) : [];
  return items.filter((_, at) => isReadable(verdicts[at] ?? "forbidden"));
}
