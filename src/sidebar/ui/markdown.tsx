import MarkdownIt from "markdown-it";
import { type ComponentChildren, createElement } from "preact";
import { useMemo } from "preact/hooks";
import { useSend } from "./actions.tsx";
import { Code, Literal } from "./text.tsx";

const parser = new MarkdownIt();
type Token = ReturnType<typeof parser.parse>[number];

const PLACE = /([\w@[\]./-]*\w\.[A-Za-z]\w*)(?::|#L)(\d+)(?:[-–:]L?\d+)?/;

/** A model's Markdown as elements, never as HTML. It loads nothing, and links only to lines of the project. */
export function Markdown({ text }: { text: string }) {
  const tokens = useMemo(() => (text.length > 200_000 ? undefined : parser.parse(text, {})), [text]);
  return <div class="markdown">{tokens ? elements(tokens) : <pre>{text}</pre>}</div>;
}

function elements(tokens: Token[]): ComponentChildren[] {
  const open: { token?: Token; children: ComponentChildren[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) open.push({ token, children: [] });
    else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      open.at(-1)?.children.push(closed?.token ? around(closed.token, closed.children) : leaf(token));
    }
  }
  return open[0]?.children ?? [];
}

function around(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  const address = String(token.attrGet("href") ?? "");
  if (token.tag === "a") return [children, " (", places(address), ")"];
  // The sidebar has its own outline of headings.
  if (/^h\d$/.test(token.tag)) return <p class="heading">{children}</p>;
  return createElement(token.tag, { start: token.attrGet("start") ?? undefined }, children);
}

function leaf({ type, content, children }: Token): ComponentChildren {
  if (type === "inline") return elements(children ?? []);
  if (type === "fence" || type === "code_block") return <Code text={content.trimEnd()} />;
  if (type === "code_inline") return PLACE.test(content) ? places(content) : <Literal text={content} />;
  if (type === "hardbreak" || type === "softbreak") return <br />;
  return type === "hr" ? <hr /> : places(content);
}

/** Word by word, since the pattern is slow on a long one. */
const places = (text: string) =>
  text.split(/(\s+)/).map((word) => {
    const found = word.length < 300 && !word.includes("://") ? PLACE.exec(word) : null;
    if (!found) return word;
    const [label, path = "", line] = found;
    return [
      word.slice(0, found.index),
      <Place key="place" {...{ label, path }} line={Number(line)} />,
      word.slice(found.index + label.length),
    ];
  });

function Place({ label, path, line }: { label: string; path: string; line: number }) {
  const send = useSend();
  return (
    <button type="button" class="place" aria-label={label} onClick={() => send({ type: "showLine", path, line })}>
      <Literal text={label} />
    </button>
  );
}
