import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Action, Click, ViewNotice } from "../protocol.ts";
import { openBox, post } from "./host.ts";
import { Icon, Span } from "./text.tsx";

/** The task and the moment of it that are on screen. Every click names them. */
export const OnScreen = createContext<{ id: string; seen?: string }>({ id: "" });

export function useSend(): (click: Click, box?: string) => void {
  const { seen } = useContext(OnScreen);
  return (click, box) => post({ type: "click", click, seen, box });
}

/** Names an action from one card to the next. A note that is half typed when the last draft comes goes on as a reply. */
export const keyOf = ({ send, ask }: Action) =>
  JSON.stringify([{ ...send, type: send.type === "note" ? "reply" : send.type, route: undefined }, ask?.field]);

/** Where an action's text is kept. A task has one commit message, whichever button takes it. */
export const boxOf = (task: string, action: Action) =>
  `${task}:${action.ask?.field === "message" ? "message" : keyOf(action)}`;

export const labelOf = ({ label, ask }: Action) => (ask ? `${label}…` : label);

export const filled = ({ send, ask }: Action, text: string): Click => (ask ? { ...send, [ask.field]: text } : send);

/** Sends an action, or opens its text box. */
export function usePress(): (action: Action) => void {
  const send = useSend();
  const { id } = useContext(OnScreen);
  return (action) => (action.ask ? openBox(id, keyOf(action), boxOf(id, action)) : send(action.send));
}

interface ButtonProps {
  look: "secondary" | "link" | "tool";
  /** The row that it acts on, for its accessible name. */
  about?: string;
}

export function Button({ action, look, about }: ButtonProps & { action: Action }) {
  const press = usePress();
  const { label, icon } = action;
  return (
    <button
      type="button"
      class={look}
      title={look === "tool" ? label : undefined}
      aria-label={about && `${label}: ${about}`}
      onClick={() => press(action)}
    >
      {icon && <Icon name={icon} />}
      {look !== "tool" && <Span text={labelOf(action)} />}
    </button>
  );
}

export function Links({ actions = [], about }: { actions?: Action[]; about?: string }) {
  if (!actions.length) return null;
  return (
    <div class="links">
      {actions.map((action) => (
        <Button key={action.label} action={action} look="link" about={about} />
      ))}
    </div>
  );
}

export function Notice({ notice }: { notice?: ViewNotice }) {
  return (
    <div role="alert">
      {notice && (
        <div class="notice">
          <p>{notice.text}</p>
          <Links actions={notice.actions} />
        </div>
      )}
    </div>
  );
}
