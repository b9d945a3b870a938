import { limits } from "../../limits.ts";
import { attachment } from "../../task/values.ts";
import { post, useChips } from "./host.ts";
import { Caution, Icon } from "./text.tsx";

export function Chips({
  box,
  onAdd,
  onRemove,
}: {
  box: string;
  onAdd(): void;
  onRemove(name: string, others: string[]): void;
}) {
  const { names = [], refusal } = useChips(box) ?? {};
  function remove(name: string, button: HTMLElement): void {
    button.parentElement?.querySelector("button")?.focus();
    post({ type: "detach", box, name });
    onRemove(
      name,
      names.filter((other) => other !== name),
    );
  }
  return (
    <>
      <div class="chips">
        <button type="button" class="link" onClick={onAdd}>
          <Icon name="attach" />
          <span>Attach</span>
        </button>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            class="chip"
            aria-label={`Remove ${name}`}
            title={`Remove ${name}`}
            onClick={(event) => remove(name, event.currentTarget)}
          >
            <span>{name}</span>
            <Icon name="close" />
          </button>
        ))}
      </div>
      <div role="alert">
        {refusal?.split("\n").map((line) => (
          <Caution key={line} text={line} />
        ))}
      </div>
    </>
  );
}

/** Attaches what is dropped or pasted. Plain text is left to the box. */
export function takeFiles(box: string, event: Event, data: DataTransfer | null): void {
  const list = data?.getData("application/vnd.code.uri-list") || data?.getData("text/uri-list") || "";
  const uris = list.split(/\r?\n/).filter((line) => /^(?:file|vscode-remote):/.test(line));
  // Cells that are copied from a spreadsheet come as a picture too.
  const files = uris.length || (event.type === "paste" && data?.getData("text/plain")) ? [] : [...(data?.files ?? [])];
  if (uris.length || files.length) event.preventDefault();
  for (const uri of uris) post({ type: "attach", box, pointer: { uri } });
  for (const file of files) {
    // One byte more than a limit is enough to be refused.
    const reader = new FileReader();
    const isPicture = file.type.startsWith("image/") && file.type !== "image/svg+xml";
    reader.onload = () => {
      const read = String(reader.result);
      const picture = { mediaType: file.type, data: read.slice(read.indexOf(",") + 1) };
      const given = attachment.safeParse({ name: file.name, ...(isPicture ? { picture } : { text: read }) }).data;
      post({ type: "attach", box, pointer: given ?? { name: file.name, text: "\0" } });
    };
    if (isPicture) reader.readAsDataURL(file.slice(0, limits.pictureBytes + 3));
    else reader.readAsText(file.slice(0, limits.typedBytes + 1));
  }
}
