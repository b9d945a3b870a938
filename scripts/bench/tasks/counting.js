export const kilobytesOf = (requests) => requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000;

/**
 * Holds the replies until no request has come for a while, and then gives them all, as if each took a model equally
 * long. So a request's `turn` is the length of the chain of requests that it had to wait for, itself included.
 */
export function inTurns(replyTo, quietMs = 2000) {
  let turn = 1;
  let held = [];
  let timer;
  return async (asked) => {
    asked.turn = turn;
    clearTimeout(timer);
    timer = setTimeout(() => {
      turn++;
      for (const release of held) release();
      held = [];
    }, quietMs);
    await new Promise((release) => held.push(release));
    return replyTo(asked);
  };
}

/** Shorter lines, such as a code fence, are alike by chance. */
const SHORTEST_LINE = 20;

/** What all the requests start with, in the order that providers cache, and the lines that they all have after that. */
export function sharedBy(requests) {
  const texts = requests.map(({ body, system, prompts }) =>
    [JSON.stringify(body.tools), system, ...prompts].join("\n"),
  );
  let length = 0;
  while (length < texts[0].length && texts.every((text) => text[length] === texts[0][length])) length++;
  const [first, ...others] = texts.map((text) => new Set(text.slice(length).split("\n")));
  const later = [...first].filter((line) => line.length >= SHORTEST_LINE && others.every((lines) => lines.has(line)));
  const prefixBytes = Buffer.byteLength(texts[0].slice(0, length));
  return { prefixBytes, share: (prefixBytes * texts.length) / Buffer.byteLength(texts.join("")), later };
}
