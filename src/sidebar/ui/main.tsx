import "@vscode/codicons/dist/codicon.css";
import "./page.css";
import "./sections.css";
import "./controls.css";
import "./bar.css";
import "./conversation.css";
import { render } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { requestBox, type ToWebview, type View } from "../protocol.ts";
import { pressPrimary } from "./bar.tsx";
import { followFocus } from "./focus.ts";
import { closeBox, draftOf, post, receiveChips, setDraft, useMessages } from "./host.ts";
import { continuedBox, Start } from "./start.tsx";
import { Task } from "./task.tsx";

function App() {
  const [view, setView] = useState<View>();
  useMessages(
    useCallback((message: ToWebview) => {
      if (message.type === "view") setView(message.view);
      if (message.type === "stored") {
        closeBox(message.box);
        setDraft(message.box, undefined);
        if (message.box === requestBox) setDraft(continuedBox, undefined);
      }
      if (message.type === "pressPrimary") pressPrimary();
      if (message.type === "compose") {
        setDraft(requestBox, [...new Set([draftOf(requestBox), message.text])].filter(Boolean).join("\n\n"));
        if (message.folder) setDraft("folder", message.folder);
        if (message.continued) setDraft(continuedBox, JSON.stringify(message.continued));
        requestAnimationFrame(() => document.querySelector("textarea")?.focus());
      }
    }, []),
  );
  useMessages(receiveChips);
  useEffect(() => post({ type: "ready" }), []);
  if (!view) return null;
  return view.screen === "start" ? <Start view={view} /> : <Task key={view.id} view={view} />;
}

// A held key, or the second half of a double click, would land on whatever button came next.
const swallow = (event: Event) => {
  if (!(event.target instanceof Element && event.target.closest("button"))) return;
  event.preventDefault();
  event.stopPropagation();
};
addEventListener("keydown", (event) => event.repeat && ["Enter", " "].includes(event.key) && swallow(event), true);
addEventListener("click", (event) => event.detail > 1 && swallow(event), true);

followFocus();
render(<App />, document.body);
