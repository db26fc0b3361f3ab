import { pino } from "pino";
import { onTestFinished } from "vitest";
import { Models } from "../../src/models/models.ts";
import { listModels } from "../../src/models/query.ts";
import { PNG, startModel } from "../support/model.ts";
import { makeSettings } from "../support/settings.ts";

const TOOLS = [{ name: "terminal", description: "Runs a command", parameters: { type: "object" } }];
export const user = (text, images?) => ({ role: "user", text, images });
export const said = ({ text, calls, native }) => JSON.parse(JSON.stringify({ role: "assistant", text, calls, native }));
export const results = ({ calls }, text = "done") =>
  calls.map(({ id, name }) => ({ role: "tool", callId: id, name, text }));
export const never = new AbortController().signal;

export async function server(script = [], options = {}) {
  const model = await startModel(script, options);
  onTestFinished(model.close);
  return model;
}

/** `Models` on real settings, with a record of what it reports. */
export function client(config, env = {}) {
  const settings = makeSettings(config, env);
  const models = new Models(settings, pino({ enabled: false }), new Map());
  const usages = [];
  const texts = [];
  const notices = [];
  const respond = (request, options = {}) =>
    models.respond(request, {
      choice: {},
      signal: never,
      beforeRequest() {},
      onUsage: (model, usage) => usages.push({ model, ...usage }),
      onEvent: (event) => (event.kind === "text" ? texts.push(event.text) : notices.push(String(event.notice))),
      loadImage: () => PNG,
      ...options,
    });
  const ask = (messages = [user("hi")], options = {}) =>
    respond({ system: "Be brief.", tools: TOOLS, messages }, options);
  const list = () => listModels(settings, settings.config.model, never);
  return { settings, models, list, ask, respond, usages, texts, notices };
}
