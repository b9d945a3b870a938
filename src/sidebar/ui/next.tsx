import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Action, type Card, momentOf, takesAttachments, type ViewNotice } from "../protocol.ts";
import { Buttons, filled, Notice, OnScreen, OpenBox, useBox, useSend } from "./actions.tsx";
import { nextControl } from "./focus.ts";
import { useDraft } from "./host.ts";
import { Caution, Code, Icon, Span, Text } from "./text.tsx";
import { TextBox } from "./text-box.tsx";

/** A button that has only just appeared cannot have been meant. */
const clickDelayMs = 250;
/** The shortcut works without looking at the sidebar, so it waits longer, also after the last press. */
const shortcutDelayMs = 700;
let lastPress = Number.NEGATIVE_INFINITY;
let pressByShortcut: ((quietMs: number) => void) | undefined;

/** The text box that has the focus, or that stands in the primary button's place, is what the shortcut sends. */
export function pressPrimary(): void {
  const focused = document.hasFocus() ? document.activeElement?.closest(".box") : undefined;
  const box = focused ?? document.querySelector("footer > .box");
  if (box) box.querySelector<HTMLElement>(".submit")?.click();
  else pressByShortcut?.(performance.now() - lastPress);
  lastPress = performance.now();
}

export function Next({ card, notice }: { card: Card; notice?: ViewNotice }) {
  const { seen } = useContext(OnScreen);
  const footer = useRef<HTMLElement>(null);
  // The button that had the focus is usually gone after a click.
  useEffect(() => {
    const isAdrift = document.activeElement === document.body || document.activeElement === footer.current;
    if (!document.hasFocus() || !isAdrift) return;
    nextControl()?.focus();
  });
  return (
    <footer ref={footer} tabIndex={-1}>
      <div>
        <Notice notice={notice} />
        <div role="status">
          <h2>
            {card.busy && <Icon name="loading" />}
            <Span text={card.title} />
          </h2>
          {card.body && (
            <p class="body">
              <Text text={card.body} />
            </p>
          )}
          {card.warnings?.map((warning) => (
            <Caution key={warning} text={warning} />
          ))}
        </div>
        {card.since !== undefined && <Elapsed since={card.since} />}
        {card.code && <Code text={card.code} label="Exactly what will run" />}
      </div>
      {card.actions.map((action) => (
        <OpenBox key={action.label} action={action} />
      ))}
      {card.primary && <Primary key={`${momentOf(seen ?? "")} ${card.primary.label}`} action={card.primary} />}
      <Buttons actions={card.actions} look="secondary" />
    </footer>
  );
}

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((now - since) / 1000);
  const minutes = seconds < 60 ? "" : `${Math.floor(seconds / 60)} min `;
  return seconds > 0 ? <p class="aside" role="timer">{`Running for ${minutes}${seconds % 60} s`}</p> : null;
}

function Primary({ action }: { action: Action }) {
  const send = useSend();
  const box = useBox(action);
  const text = useDraft(box) ?? action.ask?.value ?? "";
  const [isArmed, setArmed] = useState(false);
  const [hint, setHint] = useState("");
  const [shownAt] = useState(performance.now());
  const isReady = isArmed && (!action.ask || action.ask.optional || text.trim() !== "");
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
    <div class="main">
      {hint && (
        <p class="aside" role="alert">
          {hint}
        </p>
      )}
      {action.ask && (
        <TextBox
          box={box}
          label={action.ask.label}
          text={text}
          onSubmit={press}
          attaches={takesAttachments(action.send)}
        />
      )}
      <button
        type="button"
        class={`primary${isArmed && !isReady ? " dim" : ""}`}
        aria-disabled={!isReady}
        onClick={press}
      >
        <Span text={action.label} />
      </button>
    </div>
  );
}
