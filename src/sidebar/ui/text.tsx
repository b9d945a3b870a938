import { Fragment } from "preact";

/** Text from anywhere, as text. Only `code spans` get a style of their own. */
export function Text({ text }: { text: string }) {
  const parts = text.length > 50_000 ? [text] : text.split(/`([^`\n]+)`/);
  return <>{parts.map((part, i) => (i % 2 ? <Literal key={i} text={part} /> : part))}</>;
}

/** Text as one item of a flex row. */
export const Span = ({ text }: { text: string }) => (
  <span>
    <Text text={text} />
  </span>
);

/** A path or a command, which wraps after its slashes. */
export function Literal({ text }: { text: string }) {
  return (
    <code>
      {text.split(/(?<=\/)/).map((part, i) => (
        <Fragment key={i}>
          {i > 0 && <wbr />}
          {part}
        </Fragment>
      ))}
    </code>
  );
}

/** Paragraphs, with lines that start with "- " as a list. */
export function Prose({ text }: { text: string }) {
  const lines = text.trim().split(/\r?\n/);
  if (lines.length > 200 || !lines.every((line) => line.startsWith("- "))) return <Text text={text.trim()} />;
  return (
    <ul class="bullets">
      {lines.map((line, i) => (
        <li key={i}>
          <Text text={line.slice(2)} />
        </li>
      ))}
    </ul>
  );
}

export function Icon({ name }: { name: string }) {
  return (
    <span aria-hidden="true" class={`codicon codicon-${name}${name === "loading" ? " codicon-modifier-spin" : ""}`} />
  );
}

export function Caution({ text }: { text: string }) {
  return (
    <p class="caution">
      <Icon name="warning" />
      <Span text={text} />
    </p>
  );
}

export function Code({ text, label }: { text: string; label?: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section class="code" tabIndex={0} aria-label={label}>
      <pre>{text}</pre>
    </section>
  );
}
