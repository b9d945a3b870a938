import type { Row, Section } from "../protocol.ts";
import { Button, Links, useSend } from "./actions.tsx";
import { Markdown } from "./markdown.tsx";
import { Output } from "./output.tsx";
import { Icon, Literal, Prose, Text } from "./text.tsx";

export function Part({ section }: { section: Section }) {
  const { title, badge, open, paragraphs, rows, stream, note, actions } = section;
  return (
    <details open={open}>
      <summary>
        <Icon name="chevron-right" />
        <h2>{title}</h2>
        {badge && <span class="aside">{badge}</span>}
      </summary>
      {paragraphs?.map(({ name, text, was, markdown }, i) => (
        <div key={i} class={name && text.length < 28 && !was ? "field short" : "field"}>
          {name && <h3>{name}</h3>}
          {was && (
            <del>
              <Prose text={was} />
            </del>
          )}
          <div>{markdown ? <Markdown text={text} /> : <Prose text={text} />}</div>
        </div>
      ))}
      {!!rows?.length && (
        <ul class="rows">
          {rows.map((row, i) => (
            <Line key={row.tick ? row.label : i} row={row} />
          ))}
        </ul>
      )}
      {stream && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <section class="stream from-end" tabIndex={0} aria-label="What the model says">
          <Markdown text={stream} />
        </section>
      )}
      {note && <p class="aside">{note}</p>}
      <Links actions={actions} />
    </details>
  );
}

function Line({ row }: { row: Row }) {
  const send = useSend();
  const { tick, open, note, tools = [] } = row;
  const label = row.literal ? <Literal text={row.label} /> : <Text text={row.label} />;
  return (
    <li>
      {tick ? (
        <input
          type="checkbox"
          checked={tick.checked}
          aria-label={tick.label}
          title={tick.label}
          onChange={() => send(tick.send)}
        />
      ) : (
        <span class={`mark ${row.tone}`}>
          <Icon name={row.icon} />
        </span>
      )}
      <div class="content">
        <div class="line">
          <span class="label">
            {open ? (
              <button type="button" class="open" onClick={() => send(open)}>
                {label}
              </button>
            ) : (
              label
            )}
          </span>
          <Figures row={row} />
          {tools.length > 0 && (
            <span class="tools">
              {tools.map((tool) => (
                <Button key={tool.label} action={tool} look="tool" about={row.label} />
              ))}
            </span>
          )}
        </div>
        {note && (
          <p class={row.isBrief ? "aside brief" : "aside"} title={row.isBrief ? note : undefined}>
            <Text text={note} />
          </p>
        )}
        {row.diff && <SmallDiff text={row.diff} />}
        {row.output && <Output text={row.output} label={`Output of ${row.label}`} hasFailed={row.tone === "bad"} />}
        <Links actions={row.actions} about={row.label} />
      </div>
    </li>
  );
}

function Figures({ row: { status, comments, lines } }: { row: Row }) {
  return (
    <span class="figures aside">
      {status && <span>{status}</span>}
      {!!comments && (
        <span role="img" aria-label={`Comments: ${comments}`} title={`Comments: ${comments}`}>
          <Icon name="comment" /> {comments}
        </span>
      )}
      {lines && (
        <span>
          <span class="added">+{lines.added}</span> <span class="removed">−{lines.removed}</span>
        </span>
      )}
    </span>
  );
}

const SmallDiff = ({ text }: { text: string }) => (
  <pre class="diff">
    {text.split("\n").map((line, i) => (
      <span key={i} data-sign={line[0]}>
        {line}
      </span>
    ))}
  </pre>
);
