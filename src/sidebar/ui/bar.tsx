import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type Action, momentOf, type TaskView, takesAttachments } from "../protocol.ts";
import { Button, boxOf, filled, keyOf, labelOf, OnScreen, usePress, useSend } from "./actions.tsx";
import { nextControl } from "./focus.ts";
import { closeBox, post, setDraft, useDraft, useOpenBox } from "./host.ts";
import { type MenuItem, Split } from "./menu.tsx";
import { Span } from "./text.tsx";
import { TextBox } from "./text-box.tsx";

/** A button that has only just appeared cannot have been meant. */
const clickDelayMs = 250;
/** The shortcut works without looking at the sidebar, so it waits longer, also after the last press. */
const shortcutDelayMs = 700;
let lastPress = Number.NEGATIVE_INFINITY;
let pressByShortcut: ((quietMs: number) => void) | undefined;

/** The shortcut sends the text box that has been opened, or else presses the primary button. */
export function pressPrimary(): void {
  const submit = document.querySelector<HTMLElement>(".bar .submit");
  if (submit) submit.click();
  else pressByShortcut?.(performance.now() - lastPress);
  lastPress = performance.now();
}

/** The buttons, and the task's one text box. That box stays the same element while the card changes around it. */
export function Bar({ view }: { view: TaskView }) {
  const { id, seen, next, sections } = view;
  const { primary } = next;
  const inRows = sections.flatMap(({ rows = [] }) => rows.flatMap(({ tools = [] }) => tools));
  const openKey = useOpenBox(id);
  const asked = [primary, next.secondary, ...next.actions, ...inRows].find((each) => each && keyOf(each) === openKey);
  const opened = asked === primary ? undefined : asked;
  const boxed = opened ?? (primary?.ask && primary);
  const box = boxed && boxOf(id, boxed);
  const text = useDraft(box ?? "") ?? boxed?.ask?.value ?? "";
  // The button that had the focus is usually gone after a click.
  useEffect(() => {
    if (document.hasFocus() && document.activeElement?.matches("body, .bar")) nextControl()?.focus();
  });
  return (
    <section class="bar" aria-label="Actions" tabIndex={-1}>
      {box && boxed.ask && (
        <TextBox
          key={box}
          box={box}
          label={boxed.ask.label}
          text={text}
          onSubmit={() => document.querySelector<HTMLElement>(".bar .primary")?.click()}
          onEscape={opened && (() => closeBox(box))}
          attaches={takesAttachments(boxed.send)}
          focus={opened !== undefined}
        />
      )}
      {opened ? (
        <Submit action={opened} text={text} />
      ) : (
        <CardButtons key={`${momentOf(seen)} ${primary?.label}`} card={next} text={text} />
      )}
    </section>
  );
}

function Submit({ action, text }: { action: Action; text: string }) {
  const send = useSend();
  const box = boxOf(useContext(OnScreen).id, action);
  function cancel(): void {
    closeBox(box);
    setDraft(box, undefined);
    post({ type: "detach", box });
  }
  return (
    <div class="buttons">
      <button
        type="button"
        class="primary submit"
        disabled={!isFilled(action, text)}
        onClick={() => send(filled(action, text), box)}
      >
        <Span text={action.ask?.submit ?? action.label} />
      </button>
      <button type="button" class="secondary" onClick={cancel}>
        Cancel
      </button>
    </div>
  );
}

const isFilled = ({ ask }: Action, text: string) => !ask || ask.optional || text.trim() !== "";

function CardButtons({ card: { primary, secondary, actions }, text }: { card: TaskView["next"]; text: string }) {
  const press = usePress();
  const item = (action: Action): MenuItem => ({
    label: labelOf(action),
    isApart: action.isApart,
    choose: () => press(action),
  });
  if (primary) {
    return (
      <div class="buttons">
        <Primary action={primary} text={text} menu={actions.map(item)} />
        {secondary && <Button action={secondary} look="secondary" />}
      </div>
    );
  }
  const [first, ...rest] = actions;
  return (
    <div class="buttons">
      {first && (
        <Split look="secondary" menu={rest.map(item)}>
          <Button action={first} look="secondary" />
        </Split>
      )}
      {secondary && <Button action={secondary} look="secondary" />}
    </div>
  );
}

function Primary({ action, text, menu }: { action: Action; text: string; menu: MenuItem[] }) {
  const send = useSend();
  const { id } = useContext(OnScreen);
  const box = action.ask && boxOf(id, action);
  const [isArmed, setArmed] = useState(false);
  const [hint, setHint] = useState("");
  const [shownAt] = useState(performance.now());
  const isReady = isArmed && isFilled(action, text);
  const tooSoon = "That came too soon after the last step, so nothing was done.";
  const press = () =>
    isReady ? send(filled(action, text), box) : setHint(isArmed ? "Fill in the box first." : tooSoon);

  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), clickDelayMs);
    return () => clearTimeout(timer);
  }, []);
  useLayoutEffect(() => {
    pressByShortcut = (quietMs) =>
      Math.min(quietMs, performance.now() - shownAt) > shortcutDelayMs ? press() : setHint(tooSoon);
    return () => {
      pressByShortcut = undefined;
    };
  });

  return (
    <>
      <Split look="primary" menu={menu}>
        <button
          type="button"
          class={`primary${isArmed && !isReady ? " dim" : ""}`}
          aria-disabled={!isReady}
          onClick={press}
        >
          <Span text={action.label} />
        </button>
      </Split>
      {hint && (
        <p class="aside hint" role="alert">
          {hint}
        </p>
      )}
    </>
  );
}
