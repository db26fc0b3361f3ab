import * as z from "zod";
import { ActiveRun } from "../../agent/run.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import type { App, Feature } from "../../app/feature.ts";
import { DAY_MS } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { connectionProblem } from "../../models/endpoint.ts";
import { openTasks } from "../tasks/open.ts";
import { say } from "./messages.ts";
import { type Order, studioOf, videoKind } from "./order.ts";
import { videoSettings } from "./settings.ts";
import type { Brief } from "./studios.ts";

/** For as long as the provider keeps an order. */
const WAIT_MS = DAY_MS;

export const video: Feature = { settings: videoSettings, open: (app) => ({ tools: [videoTool(app)] }) };

const inDollars = (usd: number): string => `$${usd.toFixed(2)}`;

function videoTool(app: App) {
  const { settings, agent } = app;
  const { tasks } = app.use(openTasks);
  const start = tasks.register(videoKind(app, tasks));

  /** Throws if it cannot be made, or paid for. */
  function pricedOrder(brief: Brief, run: Run): Order {
    const { studio, endpoint } = studioOf(settings);
    const problem = connectionProblem(endpoint);
    if (problem) throw problem;
    const listed = endpoint.id === studio.model ? studio.usdPerSecond[brief.resolution] : undefined;
    const perSecond = settings.config.video.usd_per_second ?? listed;
    if (perSecond === undefined) throw new UserError(say.noPrice({ model: endpoint.name }));
    const usd = perSecond * brief.seconds;
    // A video is counted when it ends, so those under way are set aside.
    const underWay = tasks.table.running().filter(({ kind }) => kind === "video");
    const owed = underWay.reduce((sum, { state }) => sum + (state as Order).usd, usd);
    const left = agent.budget.allowance({ origin: run.origin, run: run instanceof ActiveRun ? run : undefined });
    if (owed > left.usd) throw new UserError(say.overCap({ dollars: inDollars(usd) }));
    return { ...brief, model: endpoint.name, usd };
  }

  return defineTool({
    name: "video_generate",
    summary: "{prompt}",
    description:
      "Make a short video from a description. The user is asked first, with the price. It takes minutes, in the background.",
    input: z.object({
      prompt: z.string().min(1).max(5000),
      seconds: z.int().min(2).max(15).default(5),
      resolution: z.enum(["720P", "1080P"]).default("720P"),
      ratio: z.enum(["16:9", "9:16", "1:1", "4:3", "3:4"]).default("16:9"),
    }),
    runs: ["chat", "job"],
    approval(brief, run) {
      const { usd, model, seconds, resolution, prompt } = pricedOrder(brief, run);
      return { reason: say.askToMake({ dollars: inDollars(usd), model, seconds, resolution }), action: prompt };
    },
    run(brief, run) {
      const state = pricedOrder({ ...brief, prompt: settings.secrets.mask(brief.prompt) }, run);
      const { id } = start(run, { title: brief.prompt, state, timeMs: WAIT_MS });
      return `Video ${id} is being made. The file is sent to this chat when it is ready, and you are told. End your turn now.`;
    },
  });
}
