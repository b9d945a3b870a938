import { useEffect, useRef } from "preact/hooks";
import type { Row, Section, TaskView } from "../protocol.ts";
import { Button, Buttons, OnScreen, OpenBox, useSend } from "./actions.tsx";
import { Markdown } from "./markdown.tsx";
import { Next } from "./next.tsx";
import { Output } from "./output.tsx";
import { Icon, Literal, Prose, Text } from "./text.tsx";

export function Task({ view }: { view: TaskView }) {
  const main = useRef<HTMLElement>(null);
  const following = useRef(true);
  const isStreaming = view.sections.some((section) => section.stream !== undefined);
  // Streamed text stays in sight until the developer scrolls away, and a new document starts at its top.
  useEffect(() => {
    if (isStreaming && following.current) main.current?.querySelector(".stream")?.scrollIntoView({ block: "nearest" });
  });
  const { about } = view.next;
  useEffect(() => {
    following.current = true;
    const section = [...document.querySelectorAll("details")].find(({ dataset }) => dataset.section === about);
    if (section) section.scrollIntoView({ block: "nearest" });
    else if (!isStreaming) main.current?.scrollTo(0, 0);
  }, [isStreaming, about]);
  return (
    <OnScreen.Provider value={view}>
      <main
        ref={main}
        onWheel={() => {
          following.current = false;
        }}
      >
        <h1>
          <Text text={view.title} />
        </h1>
        <p class="badges">
          {view.badges.map(({ text, tone }) => (
            <span key={text} class={`badge ${tone}`}>
              {text}
            </span>
          ))}
        </p>
        <Buttons actions={view.links} look="link" />
        {view.spending && <p class="aside">{view.spending}</p>}
        {view.sections.map((section) => (
          <Part key={section.title} section={section} />
        ))}
      </main>
      <Next card={view.next} notice={view.notice} />
    </OnScreen.Provider>
  );
}

function Part({ section }: { section: Section }) {
  const { title, badge, open, paragraphs, rows, stream, note, actions } = section;
  return (
    <details open={open} data-section={title}>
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
      {stream !== undefined && (
        <div class="stream">
          <Markdown text={stream} />
        </div>
      )}
      {note && <p class="aside">{note}</p>}
      <Buttons actions={actions} look="link" />
    </details>
  );
}

function Line({ row }: { row: Row }) {
  const send = useSend();
  const { tick, open, tools = [] } = row;
  const label = row.literal ? <Literal text={row.label} /> : <Text text={row.label} />;
  return (
    <li>
      {tick ? (
        <input
          type="checkbox"
          checked={tick.checked}
          aria-label={`Allow writing ${row.label}`}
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
            )}{" "}
            {row.status && <span class="aside status">{row.status}</span>}
          </span>
          <span class="tools">
            {tools.map((tool) => (
              <Button key={tool.label} action={tool} look="tool" about={row.label} />
            ))}
          </span>
        </div>
        {row.note && (
          <p class="aside">
            <Text text={row.note} />
          </p>
        )}
        {row.output && <Output text={row.output} label={`Output of ${row.label}`} hasFailed={row.tone === "bad"} />}
        {tools.map((tool) => (
          <OpenBox key={tool.label} action={tool} />
        ))}
        <Buttons actions={row.actions} look="link" about={row.label} />
      </div>
    </li>
  );
}
