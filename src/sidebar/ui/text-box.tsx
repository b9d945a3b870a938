import { useCallback, useEffect, useId, useRef, useState } from "preact/hooks";
import type { Completion, ToWebview } from "../protocol.ts";
import { Chips, takeFiles } from "./chips.tsx";
import { draftOf, mentionsIn, post, setMentioning, useMessages } from "./host.ts";
import { afterEdit, type Mention, withoutChip } from "./mentions.ts";
import { Icon } from "./text.tsx";

interface TextBoxProps {
  box: string;
  label: string;
  text: string;
  placeholder?: string;
  focus?: boolean;
  /** Its text goes to the model, so things can be attached to it. */
  attaches?: boolean;
  onSubmit(): void;
  onEscape?(): void;
}

/** A text box in which `@` completes what the project has. */
export function TextBox({ box, label, text, placeholder, focus, attaches, onSubmit, onEscape }: TextBoxProps) {
  const id = useId();
  const area = useRef<HTMLTextAreaElement>(null);
  const [query, setQuery] = useState<string>();
  const [answer, setAnswer] = useState<{ query: string; completions: Completion[] }>();
  const [active, setActive] = useState(0);
  const offered =
    (query !== undefined &&
      answer?.completions.filter(({ pointer }) => attaches || (typeof pointer !== "string" && !("git" in pointer)))) ||
    [];

  useEffect(() => {
    if (focus && document.hasFocus()) area.current?.focus();
  }, [focus]);
  useMessages(
    useCallback(
      (message: ToWebview) => {
        if (message.type === "completions" && message.query === query) setAnswer(message);
      },
      [query],
    ),
  );

  function typed({ value, selectionEnd }: HTMLTextAreaElement, added: Mention[] = []): void {
    const mentions = afterEdit(mentionsIn(box), draftOf(box) ?? text, value, selectionEnd);
    setMentioning(box, { text: value, mentions: [...mentions, ...added] });
    const word = /(?:^|\s)@(\S{0,200})$/.exec(value.slice(Math.max(0, selectionEnd - 202), selectionEnd))?.[1];
    setQuery(word);
    setActive(0);
    if (word === undefined) setAnswer(undefined);
    else post({ type: "complete", query: word });
  }

  /** Puts `words` in place of the characters before the caret. */
  function insert(words: string, replaced: number, mention?: string): void {
    const element = area.current;
    if (!element) return;
    element.focus();
    const at = element.selectionEnd - replaced;
    element.setRangeText(words, at, element.selectionEnd, "end");
    typed(element, mention ? [{ at, words: mention }] : []);
  }

  function choose({ label, pointer }: Completion): void {
    const mention = typeof pointer === "string" ? "" : label;
    insert(mention && `${mention} `, (query?.length ?? 0) + 1, mention);
    if (attaches) post({ type: "attach", box, pointer });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, altKey, repeat, ctrlKey, metaKey, isComposing } = event;
    const chosen = offered[active];
    if (key === "Enter" && !altKey && !repeat && (ctrlKey || metaKey)) onSubmit();
    else if (key === "Escape" && !chosen && !isComposing && onEscape) onEscape();
    else if (!chosen || isComposing) return;
    // The list on screen may still be that of the keystroke before.
    else if (key === "Enter" || key === "Tab") answer?.query === query && choose(chosen);
    else if (key === "ArrowDown" || key === "ArrowUp")
      setActive((active + (key === "ArrowUp" ? offered.length - 1 : 1)) % offered.length);
    else if (key === "Escape") setQuery(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <label for={id} title={label}>
        {label}
      </label>
      <textarea
        id={id}
        ref={area}
        value={text}
        placeholder={placeholder}
        aria-autocomplete="list"
        aria-controls={offered.length ? `${id}-list` : undefined}
        aria-activedescendant={offered.length ? `${id}-${active}` : undefined}
        onInput={(event) => typed(event.currentTarget)}
        onKeyDown={onKeyDown}
        onBlur={() => setQuery(undefined)}
        onPaste={(event) => attaches && takeFiles(box, event, event.clipboardData)}
        onDragOver={(event) => attaches && event.preventDefault()}
        onDrop={(event) => attaches && takeFiles(box, event, event.dataTransfer)}
      />
      {offered.length > 0 && (
        <div id={`${id}-list`} class="completions" role="listbox" aria-label="Things to point at">
          {offered.map((completion, at) => (
            <div
              key={at}
              id={`${id}-${at}`}
              role="option"
              tabIndex={-1}
              aria-selected={at === active}
              onMouseDown={(event) => {
                event.preventDefault();
                choose(completion);
              }}
            >
              <Icon name={completion.icon} /> {completion.label}{" "}
              {completion.detail && <small>{completion.detail}</small>}
            </div>
          ))}
        </div>
      )}
      {attaches && (
        <Chips
          box={box}
          onAdd={() => insert(/\S/.test(text.charAt((area.current?.selectionEnd ?? 0) - 1)) ? " @" : "@", 0)}
          onRemove={(name, others) => setMentioning(box, withoutChip(text, mentionsIn(box), name, others))}
        />
      )}
    </>
  );
}
