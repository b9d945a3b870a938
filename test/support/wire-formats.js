/**
 * The providers' streaming formats, chosen by the request's path. `read` gives a request's parts in one shape, and
 * `write` gives the events of a reply `{thought, chunks, calls: [{id, name, json}], cutOff, usage}`, the closing ones last.
 */
export function wireFormatOf(url) {
  if (url.includes("/chat/completions")) return chat;
  if (url.includes("/responses")) return responses;
  if (url.includes("/messages")) return anthropic;
  if (url.includes(":streamGenerateContent")) return gemini;
  if (url.endsWith("/api/chat")) return ollama;
  return undefined;
}

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (value) => `event: ${value.type}\n${data(value)}`;
const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
const said = (messages, ...roles) => messages.filter((m) => roles.includes(m.role)).map((m) => textOf(m.content));

const halves = (text) => [text.slice(0, 2), text.slice(2)];

const readChat = (body) => ({
  system: said(body.messages, "system", "developer").join("\n"),
  prompts: said(body.messages, "user"),
  tools: (body.tools ?? []).map((tool) => tool.function.name),
  toolResults: said(body.messages, "tool"),
});

const chat = {
  name: "chat",
  read: readChat,
  write({ thought, chunks, calls, cutOff, usage }) {
    const chunk = (delta, finish_reason = null, rest = {}) =>
      data({ id: "chat-1", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }], ...rest });
    const finish = cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop";
    const detail = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
    const pieces = thought ? halves(thought.text) : [];
    return [
      // OpenRouter signs its reasoning. DeepSeek, llama.cpp and others send only the text.
      ...(thought?.signature
        ? [
            ...pieces.map((text) => chunk({ reasoning: text, ...detail({ text }) })),
            chunk(detail({ signature: thought.signature })),
          ]
        : pieces.map((reasoning_content) => chunk({ reasoning_content }))),
      ...chunks.map((content) => chunk({ role: "assistant", content })),
      ...calls.flatMap(({ id, name, extra: extra_content, pieces: [first, ...rest] }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: first }, extra_content }] }),
        ...rest.map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      `${chunk({}, finish, { usage: { prompt_tokens: usage.input, prompt_tokens_details: { cached_tokens: usage.cached }, completion_tokens: usage.output, total_tokens: usage.input + usage.output } })}data: [DONE]\n\n`,
    ];
  },
};

const responses = {
  name: "responses",
  read: (body) => ({
    system: [body.instructions ?? "", ...said(body.input, "system", "developer")].join(""),
    prompts: said(body.input, "user"),
    tools: (body.tools ?? []).map((tool) => tool.name ?? tool.type),
    toolResults: body.input.filter((item) => item.type === "function_call_output").map((item) => textOf(item.output)),
  }),
  write({ thought, chunks, calls, cutOff, usage }) {
    const message = { type: "message", id: "msg_1" };
    const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: thought?.signature };
    const whole = { ...message, role: "assistant", content: [{ type: "output_text", text: chunks.join("") }] };
    return [
      { type: "response.created", response: { id: "resp_1", created_at: 1, model: "scripted" } },
      ...(thought ? ["added", "done"] : []).map((when) => ({
        type: `response.output_item.${when}`,
        output_index: 0,
        item: reasoning,
      })),
      { type: "response.output_item.added", output_index: 0, item: message },
      ...chunks.map((delta) => ({ type: "response.output_text.delta", item_id: message.id, output_index: 0, delta })),
      { type: "response.output_item.done", output_index: 0, item: whole },
      ...calls.flatMap(({ id, name, json }, index) => {
        const item = { type: "function_call", id: `fc_${id}`, call_id: id, name };
        const output_index = index + 1;
        return [
          { type: "response.output_item.added", output_index, item: { ...item, arguments: "" } },
          { type: "response.function_call_arguments.delta", output_index, item_id: item.id, delta: json },
          { type: "response.output_item.done", output_index, item: { ...item, arguments: json, status: "completed" } },
        ];
      }),
      {
        type: cutOff ? "response.incomplete" : "response.completed",
        response: {
          incomplete_details: cutOff ? { reason: "max_output_tokens" } : null,
          usage: {
            input_tokens: usage.input,
            input_tokens_details: { cached_tokens: usage.cached },
            output_tokens: usage.output,
          },
        },
      },
    ].map(event);
  },
};

const anthropic = {
  name: "anthropic",
  read: (body) => ({
    system: textOf(body.system),
    prompts: said(body.messages, "user").filter(Boolean),
    tools: (body.tools ?? []).map((tool) => tool.name),
    toolResults: body.messages
      .flatMap((message) => message.content)
      .filter((part) => part.type === "tool_result")
      .map((part) => textOf(part.content)),
  }),
  write({ thought, chunks, calls, cutOff, usage }) {
    const block = (index, content_block, deltas) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
    const stop_reason = cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    const blocks = [
      thought && [
        { type: "thinking", thinking: "", signature: "" },
        [
          ...halves(thought.text).map((thinking) => ({ type: "thinking_delta", thinking })),
          { type: "signature_delta", signature: thought.signature },
        ],
      ],
      thought?.redacted && [{ type: "redacted_thinking", data: thought.redacted }, []],
      [{ type: "text", text: "" }, chunks.map((text) => ({ type: "text_delta", text }))],
      ...calls.map(({ id, name, json }) => [
        { type: "tool_use", id, name, input: {} },
        [{ type: "input_json_delta", partial_json: json }],
      ]),
    ];
    const input = { input_tokens: usage.input - (usage.cached ?? 0), cache_read_input_tokens: usage.cached };
    return [
      { type: "message_start", message: { id: "msg_1", role: "assistant", usage: input } },
      ...blocks.filter(Boolean).flatMap(([start, deltas], index) => block(index, start, deltas)),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } },
      { type: "message_stop" },
    ].map(event);
  },
};

const gemini = {
  name: "gemini",
  read: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    prompts: body.contents.flatMap((turn) => (turn.role === "user" && textOf(turn.parts)) || []),
    tools: (body.tools ?? []).flatMap(
      (tool) => tool.functionDeclarations?.map(({ name }) => name) ?? Object.keys(tool),
    ),
    toolResults: body.contents
      .flatMap((turn) => turn.parts)
      .flatMap((part) => part.functionResponse?.response.content ?? []),
  }),
  write({ thought, chunks, calls, cutOff, usage }) {
    const candidate = (parts, finishReason) => ({ candidates: [{ content: { role: "model", parts }, finishReason }] });
    return [
      ...chunks.map((text) => candidate([{ text }])),
      ...calls.map(({ name, json }) =>
        candidate([{ functionCall: { name, args: JSON.parse(json) }, thoughtSignature: thought?.signature }]),
      ),
      {
        ...candidate([], cutOff ? "MAX_TOKENS" : "STOP"),
        usageMetadata: {
          promptTokenCount: usage.input,
          cachedContentTokenCount: usage.cached,
          candidatesTokenCount: usage.output,
        },
      },
    ].map(data);
  },
};

const ollama = {
  name: "ollama",
  read: readChat,
  write({ thought, chunks, calls, cutOff, usage }) {
    const line = (message, rest = { done: false }) =>
      `${JSON.stringify({ model: "scripted", created_at: "2026-01-01T00:00:00Z", message: { role: "assistant", content: "", ...message }, ...rest })}\n`;
    const counts = { prompt_eval_count: usage.input, eval_count: usage.output };
    return [
      ...(thought ? [line({ thinking: thought.text })] : []),
      ...chunks.map((content) => line({ content })),
      ...calls.map(({ id, name, json }) =>
        line({ tool_calls: [{ id, function: { name, arguments: JSON.parse(json) } }] }),
      ),
      line({}, { done: true, done_reason: cutOff ? "length" : "stop", ...counts }),
    ];
  },
};
