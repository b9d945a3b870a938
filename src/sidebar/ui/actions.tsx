import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Action, type Click, takesAttachments, type ViewNotice } from "../protocol.ts";
import { post, setDraft, useDraft } from "./host.ts";
import { Icon, Span } from "./text.tsx";
import { TextBox } from "./text-box.tsx";

/** The task and the moment of it that are on screen. Every click names them. */
export const OnScreen = createContext<{ id?: string; seen?: string }>({});

export function useSend(): (click: Click, box?: string) => void {
  const { seen } = useContext(OnScreen);
  return (click, box) => post({ type: "click", click, seen, box });
}

/** An action's text box is open for as long as it has a draft. */
export function useBox({ send }: Action): string {
  // A note that is half typed when the last draft comes goes on as a reply.
  const type = send.type === "note" ? "reply" : send.type;
  return `${useContext(OnScreen).id}:${JSON.stringify({ ...send, type, route: undefined })}`;
}

interface ButtonProps {
  look: "secondary" | "link" | "tool";
  /** The row that it acts on, for its accessible name. */
  about?: string;
}

export function Button({ action, look, about }: ButtonProps & { action: Action }) {
  const send = useSend();
  const box = useBox(action);
  const isOpen = useDraft(box) !== undefined;
  const { ask, label, icon } = action;
  const isTool = look === "tool";
  if (ask && isOpen && look === "secondary") return null;
  return (
    <button
      type="button"
      class={look}
      title={isTool ? label : undefined}
      aria-label={about && `${label}: ${about}`}
      onClick={() => (ask ? isOpen || setDraft(box, ask.value ?? "") : send(action.send))}
    >
      {icon && <Icon name={icon} />}
      {!isTool && <Span text={ask ? `${label}…` : label} />}
    </button>
  );
}

/** The text box of an action that is not the primary one, once its button has been clicked. */
export function OpenBox({ action }: { action: Action }) {
  const box = useBox(action);
  const text = useDraft(box);
  const send = useSend();
  if (text === undefined || !action.ask) return null;
  const submit = () => send(filled(action, text), box);
  const cancel = () => {
    setDraft(box, undefined);
    post({ type: "detach", box });
  };
  return (
    <div class="box">
      <TextBox
        box={box}
        label={action.ask.label}
        text={text}
        onSubmit={submit}
        attaches={takesAttachments(action.send)}
        focus
      />
      <div class="buttons">
        <button type="button" class="primary submit" disabled={!action.ask.optional && !text.trim()} onClick={submit}>
          {action.label}
        </button>
        <button type="button" class="secondary" onClick={cancel}>
          Cancel
        </button>
      </div>
    </div>
  );
}

export const filled = ({ send, ask }: Action, text: string): Click => (ask ? { ...send, [ask.field]: text } : send);

export function Buttons({ actions = [], look, about }: ButtonProps & { actions?: Action[] }) {
  if (!actions.length) return null;
  return (
    <div class={look === "link" ? "links" : "buttons"}>
      {actions.map((action) => (
        <Button key={action.label} action={action} look={look} about={about} />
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
          <Buttons actions={notice.actions} look="link" />
        </div>
      )}
    </div>
  );
}
