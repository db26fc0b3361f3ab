import { expect, onTestFinished, test } from "vitest";
import { sendJson, serve } from "../support/http.ts";
import { call, lastText } from "../support/limpet.ts";
import { startWorld, until } from "./support.ts";

const KEY = "sk-made-up-qwen-key";
const FILM = Buffer.from("\0\0\0\x18ftypmp42 a film");

/** Model Studio's video API. `output` is what it says of any order, and `onOrder` may take over the answer to one. */
async function startStudio(config = {}) {
  const studio = { orders: [], polls: 0, output: { task_status: "RUNNING" }, onOrder: undefined };
  const { url, close } = await serve(({ request: { headers, method }, response, body, url: { pathname } }) => {
    const refuse = (status, code) => sendJson(response, { code, message: code }, status);
    if (pathname === "/film.mp4") return headers.authorization ? refuse(400, "TwoSignatures") : response.end(FILM);
    if (headers.authorization !== `Bearer ${KEY}`) return refuse(401, "InvalidApiKey");
    if (pathname === "/api/v1/tasks/t-1")
      return ++studio.polls === 1 ? refuse(500, "InternalError") : sendJson(response, { output: studio.output });
    if (`${method} ${pathname}` !== "POST /api/v1/services/aigc/video-generation/video-synthesis")
      return refuse(404, "NotFound");
    if (headers["x-dashscope-async"] !== "enable") return refuse(403, "AccessDenied");
    studio.orders.push(JSON.parse(body));
    if (studio.onOrder) return studio.onOrder(refuse);
    sendJson(response, { output: { task_id: "t-1", task_status: "PENDING" } });
  });
  onTestFinished(close);
  const world = await startWorld({ video: { base_url: `${url}/compatible-mode/v1`, api_key: KEY }, ...config });
  world.model.respondWith((request) => `Saw ${lastText(request).replaceAll("<", "")}`);
  async function order() {
    world.model.script(call("video_generate", { prompt: "A limpet at dawn" }));
    const before = studio.orders.length;
    await world.ask("film it", /5 seconds at 720P.*costs about \$0\.50/);
    expect(studio.orders).toHaveLength(before);
    await world.ask("/approve", "is being made");
  }
  const films = () => world.telegram.messages.flatMap(({ file }) => (file ? [Buffer.from(file.data)] : []));
  return { studio, url, world, order, films, spent: () => world.app.agent.budget.spentToday().usd };
}

// The chat model is free, so that what is spent is the video's.
const freeModel = ({ settings }) => settings.change([[["model", "price"], { input: 0, output: 0 }]]);

test("a video is asked for with its price, outlasts a restart, and is paid for and sent once", async () => {
  const { studio, url, world, order, films, spent } = await startStudio({ limits: { usd_per_day: 0.9 } });
  freeModel(world);
  await order();
  await until(() => studio.polls > 0);
  world.model.script(call("video_generate", { prompt: "Another" }));
  await world.ask("one more", "more than is left");
  await world.restart();
  studio.output = { task_status: "SUCCEEDED", video_url: `${url}/film.mp4` };
  await world.told("The video was sent");
  const parameters = { duration: 5, resolution: "720P", ratio: "16:9" };
  expect(studio.orders).toEqual([{ model: "wan2.7-t2v", input: { prompt: "A limpet at dawn" }, parameters }]);
  expect([films(), spent(), world.statuses()]).toEqual([[FILM], 0.5, ["done"]]);
});

test("what the provider refuses or fails to make costs nothing, and an unanswered order is not repeated", async () => {
  const { studio, world, order, films, spent } = await startStudio();
  freeModel(world);
  studio.onOrder = (refuse) => refuse(400, "Arrearage");
  await order();
  await world.told("out of credit");
  Object.assign(studio, { onOrder: undefined, output: { task_status: "FAILED", code: "DataInspectionFailed" } });
  await order();
  await world.told("did not make it (DataInspectionFailed)");
  expect(spent()).toBe(0);

  studio.onOrder = () => {};
  await order();
  await until(() => studio.orders.length === 3);
  await world.restart();
  await world.told("It may be charged");
  expect([studio.orders.length, spent(), films()]).toEqual([3, 0.5, []]);
});

test("a file at another address is not fetched, and a model with no price is not ordered from", async () => {
  const { studio, world, order, films } = await startStudio();
  const elsewhere = await serve(({ response }) => response.end(FILM));
  onTestFinished(elsewhere.close);
  studio.output = { task_status: "SUCCEEDED", video_url: `${elsewhere.url}/film.mp4` };
  await order();
  await world.told("not on the provider's own host");
  world.settings.change([[["video", "model"], "wan9-t2v"]]);
  world.model.script(call("video_generate", { prompt: "Another" }));
  await world.ask("one more", "Set video.usd_per_second");
  expect([films(), studio.orders.length]).toEqual([[], 1]);
});
