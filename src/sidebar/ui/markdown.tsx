import MarkdownIt from "markdown-it";
import { type ComponentChildren, createElement } from "preact";
import { useMemo } from "preact/hooks";
import { lineNumbersIn } from "../citations.ts";
import { Places } from "./places.tsx";
import { Code, Literal } from "./text.tsx";

const parser = new MarkdownIt();
type Token = ReturnType<typeof parser.parse>[number];

// Markdown would make the name in __init__.py bold, and take its underscores away.
parser.inline.ruler.before("emphasis", "file_name", (state, silent) => {
  const name =
    state.src[state.pos] === "_" && /^__\w+__(?=\.\w|\/)/.exec(state.src.slice(state.pos, state.pos + 100))?.[0];
  if (!name) return false;
  if (!silent) state.pending += name;
  state.pos += name.length;
  return true;
});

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
  if (token.tag === "a") return [children, " (", places(decoded(address)), ")"];
  // The sidebar has its own outline of headings.
  if (/^h\d$/.test(token.tag)) return <p class="heading">{children}</p>;
  return createElement(token.tag, { start: token.attrGet("start") ?? undefined }, children);
}

function leaf({ type, content, children }: Token): ComponentChildren {
  if (type === "inline") return elements(children ?? []);
  if (type === "fence" || type === "code_block") return <Code text={content.trimEnd()} />;
  if (type === "code_inline")
    return lineNumbersIn(content).length ? <Places text={content} isCode /> : <Literal text={content} />;
  if (type === "hardbreak" || type === "softbreak") return <br />;
  return type === "hr" ? <hr /> : places(content);
}

const places = (text: string) => (lineNumbersIn(text).length ? <Places text={text} /> : text);

/** The parser escapes an address as a browser needs it. */
const decoded = (address: string) => parser.normalizeLinkText(address);
