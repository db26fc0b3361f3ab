// The providers that make video. Each takes an order, and is then asked how it stands.
import type { Endpoint } from "../../models/endpoint.ts";
import { ask, send } from "../../models/http.ts";
import type { VIDEO_PROVIDERS } from "./settings.ts";

export interface Brief {
  prompt: string;
  seconds: number;
  resolution: "720P" | "1080P";
  ratio: string;
}

/** Neither while it is being made. */
export interface Progress {
  url?: string;
  failure?: string;
}

export interface Studio {
  model: string;
  /** That model's list price. */
  usdPerSecond: Record<Brief["resolution"], number>;
  /** Where it keeps finished videos. */
  fileHosts: RegExp;
  /** Returns the order's id. */
  order(endpoint: Endpoint, brief: Brief, signal: AbortSignal): Promise<string | undefined>;
  progress(endpoint: Endpoint, orderId: string, signal: AbortSignal): Promise<Progress>;
}

interface QwenReply {
  output?: { task_id?: string; task_status?: string; video_url?: string; code?: string; message?: string };
}

/** Model Studio's own API, beside its compatible one. */
const qwenApi = ({ baseUrl }: Endpoint): string => baseUrl.replace(/(\/(compatible-mode|api)\/v1)?$/, "/api/v1");

const qwen: Studio = {
  model: "wan2.7-t2v",
  usdPerSecond: { "720P": 0.1, "1080P": 0.15 },
  fileHosts: /\.aliyuncs\.com$/,
  async order(endpoint, { prompt, seconds: duration, resolution, ratio }, signal) {
    const url = `${qwenApi(endpoint)}/services/aigc/video-generation/video-synthesis`;
    const body = JSON.stringify({ model: endpoint.id, input: { prompt }, parameters: { duration, resolution, ratio } });
    const response = await send(endpoint, url, {
      method: "POST",
      headers: { "x-dashscope-async": "enable" },
      body,
      signal,
    });
    return (await response.json<QwenReply>()).output?.task_id;
  },
  async progress(endpoint, orderId, signal) {
    const url = `${qwenApi(endpoint)}/tasks/${encodeURIComponent(orderId)}`;
    const { task_status = "", video_url, code, message } = (await ask<QwenReply>(endpoint, url, signal)).output ?? {};
    if (!["SUCCEEDED", "FAILED", "CANCELED", "UNKNOWN"].includes(task_status)) return {};
    return video_url ? { url: video_url } : { failure: [code ?? task_status, message ?? []].flat().join(": ") };
  },
};

export const STUDIOS: Record<(typeof VIDEO_PROVIDERS)[number], Studio> = { qwen, "qwen-cn": qwen };
