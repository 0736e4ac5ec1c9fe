import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const chat = (message) => ({
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", ...message } }],
});
const toolCall = (name, text) => ({ id: "c1", type: "function", function: { name, arguments: text } });

/** How each API asks for a call, says that it is done, and is sent the call's result. */
const APIS = {
  chat: {
    call: (name, text, { functions }) =>
      chat(functions ? { function_call: { name, arguments: text } } : { tool_calls: [toolCall(name, text)] }),
    done: chat({ content: "done" }),
    result: ({ messages }) => messages.find((one) => one.tool_call_id === "c1" || one.role === "function"),
  },
  responses: {
    call: (name, text) => ({ output: [{ type: "function_call", call_id: "c1", name, arguments: text }] }),
    done: { object: "response", output: [{ type: "message", content: [{ type: "output_text", text: "done" }] }] },
    result: ({ input }) => input.find((one) => one.type === "function_call_output" && one.call_id === "c1"),
  },
  anthropic: {
    call: (name, text) => ({
      role: "assistant",
      stop_reason: "tool_use",
      usage: {},
      content: [{ type: "tool_use", id: "c1", name, input: JSON.parse(text) }],
    }),
    done: { role: "assistant", stop_reason: "end_turn", usage: {}, content: [{ type: "text", text: "done" }] },
    result: ({ messages }) => messages.at(-1).content.find((one) => one.tool_use_id === "c1"),
  },
  gemini: {
    call: (name, text) => ({
      candidates: [
        { content: { role: "model", parts: [{ functionCall: { id: "c1", name, args: JSON.parse(text) } }] } },
      ],
    }),
    done: { candidates: [{ content: { role: "model", parts: [{ text: "done" }] } }] },
    result: ({ contents }) => contents.at(-1).parts.find((one) => one.functionResponse?.id === "c1").functionResponse,
  },
  interactions: {
    call: (name, text) => ({
      id: "i1",
      steps: [{ type: "function_call", id: "c1", name, arguments: JSON.parse(text) }],
    }),
    done: { id: "i2", steps: [] },
    result: ({ input }) => input.find((one) => one.type === "function_result" && one.call_id === "c1"),
  },
  bedrock: {
    call: (name, text) => ({
      stopReason: "tool_use",
      output: {
        message: { role: "assistant", content: [{ toolUse: { toolUseId: "c1", name, input: JSON.parse(text) } }] },
      },
    }),
    done: { stopReason: "end_turn", output: { message: { role: "assistant", content: [{ text: "done" }] } } },
    result: ({ messages }) => messages.at(-1).content.find((one) => one.toolResult?.toolUseId === "c1").toolResult,
  },
};

function stream(response, name, text) {
  const deltas = [
    toolCall(name, ""),
    { function: { arguments: text.slice(0, 5) } },
    { function: { arguments: text.slice(5) } },
  ];
  response.setHeader("content-type", "text/event-stream");
  for (const delta of deltas) {
    response.write(`data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [{ index: 0, ...delta }] } }] })}\n\n`);
  }
  response.end("data: [DONE]\n\n");
}

function streamBlock(response, name, text) {
  const piece = (partial_json) => ({ type: "content_block_delta", delta: { type: "input_json_delta", partial_json } });
  const events = [
    { type: "content_block_start", content_block: { type: "tool_use", id: "c1", name, input: {} } },
    piece(text.slice(0, 5)),
    piece(text.slice(5)),
    { type: "content_block_stop" },
  ];
  response.setHeader("content-type", "text/event-stream");
  response.end(
    events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify({ index: 0, ...event })}\n\n`).join(""),
  );
}

/** A model on loopback that makes one call and then says "done". `play` runs an agent against it. */
export async function startModel(api) {
  let script;
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const { name, text, requests } = script;
    requests.push(body);
    if (body.stream) return (api === "anthropic" ? streamBlock : stream)(response, name, text);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(requests.length === 1 ? APIS[api].call(name, text, body) : APIS[api].done));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return async function play(run, name, text) {
    script = { name, text, requests: [] };
    const answer = await run(`http://127.0.0.1:${server.address().port}`);
    return { answer, offer: script.requests[0], result: APIS[api].result(script.requests[1]) };
  };
}
