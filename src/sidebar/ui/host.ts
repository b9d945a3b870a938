import { useLayoutEffect, useState } from "preact/hooks";
import * as z from "zod";
import { type FromWebview, type ToWebview, toWebview } from "../protocol.ts";
import type { Mention } from "./mentions.ts";

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): unknown;
  setState(state: unknown): void;
};

// The content security policy forbids the code that zod would otherwise generate.
z.config({ jitless: true });

const editor = acquireVsCodeApi();

export const post = (message: FromWebview) => editor.postMessage(message);

export function useMessages(receive: (message: ToWebview) => void): void {
  useLayoutEffect(() => {
    const listener = (event: MessageEvent) => {
      const message = toWebview.safeParse(event.data).data;
      if (message) receive(message);
    };
    window.addEventListener("message", listener);
    return () => window.removeEventListener("message", listener);
  }, [receive]);
}

/** Half-typed text by box, which the editor keeps when the view is hidden or the window reloads. */
const drafts = new Map(Object.entries(z.record(z.string(), z.string()).catch({}).parse(editor.getState())));
const watchers = new Set<() => void>();

export function setDraft(box: string, text: string | undefined): void {
  if (text === undefined) drafts.delete(box);
  else drafts.set(box, text);
  editor.setState(Object.fromEntries(drafts));
  for (const watcher of watchers) watcher();
}

export const draftOf = (box: string) => drafts.get(box);

/** A task has at most one text box open. `key` names the action that it is for. Closing a box keeps its text. */
export function openBox(task: string, key: string, box: string): void {
  drafts.set(`open box of ${task}`, box);
  setDraft(`opener of ${box}`, key);
}

export const closeBox = (box: string) => setDraft(`opener of ${box}`, undefined);

export const useOpenBox = (task: string) =>
  useWatched(() => drafts.get(`opener of ${drafts.get(`open box of ${task}`)}`));

/** They are kept with the box's text, so that they last as long. */
export const mentionsIn = (box: string): Mention[] => JSON.parse(drafts.get(`mentions in ${box}`) ?? "[]");

export function setMentioning(box: string, { text, mentions }: { text: string; mentions: Mention[] }): void {
  if (mentions.length) drafts.set(`mentions in ${box}`, JSON.stringify(mentions));
  else drafts.delete(`mentions in ${box}`);
  setDraft(box, text);
}

let chips: Extract<ToWebview, { type: "chips" }>["boxes"] = {};

export function receiveChips(message: ToWebview): void {
  if (message.type !== "chips") return;
  chips = message.boxes;
  for (const watcher of watchers) watcher();
}

export const useDraft = (box: string) => useWatched(() => drafts.get(box));

export const useChips = (box: string) => useWatched(() => chips[box]);

function useWatched<T>(read: () => T): T {
  const [, setVersion] = useState(0);
  useLayoutEffect(() => {
    const watcher = () => setVersion((version) => version + 1);
    watchers.add(watcher);
    return () => void watchers.delete(watcher);
  }, []);
  return read();
}
