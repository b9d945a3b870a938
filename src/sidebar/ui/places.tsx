import { Fragment } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { lineNumbersIn } from "../citations.ts";
import type { ToWebview } from "../protocol.ts";
import { useSend } from "./actions.tsx";
import { post, useMessages } from "./host.ts";
import { Literal } from "./text.tsx";

/** Text in which each `path:line` is a link, once the editor has found that file. */
export function Places({ text, isCode }: { text: string; isCode?: boolean }) {
  const numbers = lineNumbersIn(text);
  const plain = (part: string) => part && (isCode ? <Literal text={part} /> : part);
  const paths = useCitedPaths(numbers.map(({ lead }) => lead));
  let done = 0;
  const parts = numbers.map(({ lead, line, start, end }) => {
    const path = paths.get(lead);
    if (path === undefined) return null;
    const before = text.slice(done, start - path.length);
    done = end;
    return (
      <Fragment key={start}>
        {plain(before)}
        <FileLink label={text.slice(start - path.length, end)} path={path} line={line} />
      </Fragment>
    );
  });
  return (
    <>
      {parts}
      {plain(text.slice(done))}
    </>
  );
}

/** All that one drawing of the page asks goes in one message, since an answer can take a listing of the project. */
const asked = new Set<string>();

function ask(leads: string[]): void {
  if (!asked.size) {
    setTimeout(() => {
      post({ type: "findCited", leads: [...asked].slice(0, 1000) });
      asked.clear();
    });
  }
  for (const lead of leads) asked.add(lead);
}

function useCitedPaths(leads: string[]): Map<string, string> {
  const [paths, setPaths] = useState(new Map<string, string>());
  const key = JSON.stringify(leads);
  useEffect(() => ask(leads), [key]);
  useMessages(
    useCallback(
      (message: ToWebview) => {
        const found = message.type === "cited" ? message.paths.filter(([lead]) => leads.includes(lead)) : [];
        if (found.length) setPaths((known) => new Map([...known, ...found]));
      },
      [key],
    ),
  );
  return paths;
}

function FileLink({ label, path, line }: { label: string; path: string; line: number }) {
  const send = useSend();
  return (
    <button type="button" class="place" aria-label={label} onClick={() => send({ type: "showLine", path, line })}>
      <Literal text={label} />
    </button>
  );
}
