import { useCallback, useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Action, Card, ToWebview, ViewNotice } from "../protocol.ts";
import { Buttons, filled, Notice, OnScreen, OpenBox, TextBox, useBox, useSend } from "./actions.tsx";
import { useDraft, useMessages } from "./host.ts";
import { Caution, Code, Icon, Text } from "./text.tsx";

/** A button that has only just appeared cannot have been meant. */
const clickDelayMs = 250;
/** The shortcut works without looking at the sidebar, so it waits longer, also after the last press. */
const shortcutDelayMs = 700;
let lastPress = Number.NEGATIVE_INFINITY;

export function Next({ card, notice }: { card: Card; notice?: ViewNotice }) {
  const { seen } = useContext(OnScreen);
  const footer = useRef<HTMLElement>(null);
  // The button that had the focus is usually gone after a click.
  useEffect(() => {
    const isAdrift = document.activeElement === document.body || document.activeElement === footer.current;
    if (!document.hasFocus() || !isAdrift) return;
    (footer.current?.querySelector<HTMLElement>("textarea, button.primary") ?? footer.current)?.focus();
  });
  return (
    <footer ref={footer} tabIndex={-1}>
      <div class="explanation">
        <Notice notice={notice} />
        <div role="status">
          <h2>
            {card.busy && <Icon name="loading" />}
            <span>
              <Text text={card.title} />
            </span>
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
        {card.code && <Code text={card.code} label="Exactly what will run" />}
      </div>
      {card.actions.map((action) => (
        <OpenBox key={action.label} action={action} />
      ))}
      {card.primary && <Primary key={`${seen} ${card.primary.label}`} action={card.primary} />}
      <Buttons actions={card.actions} look="secondary" />
    </footer>
  );
}

function Primary({ action }: { action: Action }) {
  const send = useSend();
  const box = useBox(action);
  const text = useDraft(box) ?? action.ask?.value ?? "";
  const [isArmed, setArmed] = useState(false);
  const [shownAt] = useState(performance.now());
  const isReady = isArmed && (!action.ask || action.ask.optional || text.trim() !== "");
  const press = () => isReady && send(filled(action, text), box);
  const latest = useRef(press);
  latest.current = press;

  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), clickDelayMs);
    return () => clearTimeout(timer);
  }, []);
  useMessages(
    useCallback(
      (message: ToWebview) => {
        if (message.type !== "pressPrimary") return;
        const now = performance.now();
        if (now - Math.max(shownAt, lastPress) > shortcutDelayMs) latest.current();
        lastPress = now;
      },
      [shownAt],
    ),
  );

  return (
    <div class="main">
      {action.ask && <TextBox box={box} label={action.ask.label} text={text} onSubmit={press} />}
      <button
        type="button"
        class={`primary${isArmed && !isReady ? " dim" : ""}`}
        aria-disabled={!isReady}
        onClick={press}
      >
        <span>
          <Text text={action.label} />
        </span>
      </button>
    </div>
  );
}
