import { onTestFinished } from "vitest";
import { makeRun, makeSettings, openTestApp } from "./settings.ts";

/** One tool of an app in this process. What it asks is kept in `asked`, and gets a yes once `meanwhile` has run. */
export function openTool(name, config) {
  const app = openTestApp(makeSettings(config));
  onTestFinished(() => app.close());
  const tool = app.extensions.tools().find((each) => each.name === name);
  const [run, asked] = [makeRun({ settings: app.settings, sessionId: undefined }), []];
  async function use(args, meanwhile = () => {}) {
    const input = tool.input.parse(args);
    const request = await tool.approval(input, run);
    if (request) asked.push(String(request.action));
    await meanwhile();
    return tool.run(input, run);
  }
  return { app, run, asked, use };
}
