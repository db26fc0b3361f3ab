import * as z from "zod";
import { slugOf } from "../../../access/audiences.ts";
import type { Settings } from "../../../config/settings.ts";
import type { Audience } from "../../../store/origin.ts";
import { poster, RECALLED, type Recaller } from "./recaller.ts";

const ASSISTANT = "limpet";
const found = z.object({ representation: z.string() });

/** An audience is a peer of Honcho. The assistant's peer is in every session, so it neither observes nor is observed. */
export function honcho(settings: Settings): Recaller {
  const { url, workspace, api_key: key = settings.variable("HONCHO_API_KEY") } = settings.config.memory.honcho;
  const post = poster("Honcho", url, key ? { authorization: `Bearer ${key}` } : {});
  const base = `/v3/workspaces/${workspace}`;
  const known = new Set<string>();

  /** Posting an id gets what has it, or creates it. */
  async function peerOf(audience: Audience, signal: AbortSignal): Promise<string> {
    const id = slugOf(audience);
    if (known.size === 0) await post("/v3/workspaces", { id: workspace }, signal);
    if (!known.has(id)) await post(`${base}/peers`, { id }, signal);
    known.add(id);
    return id;
  }

  return {
    async recall(query, audience, signal) {
      const path = `${base}/peers/${await peerOf(audience, signal)}/representation`;
      const body = { search_query: query, search_top_k: RECALLED, max_conclusions: RECALLED };
      const { representation } = found.parse(await post(path, body, signal));
      // It is Markdown: headings, a line for each conclusion, and indented premises.
      return (representation.match(/^[^#\s].*/gm) ?? []).map((text) => ({ text }));
    },
    async remember({ sessionId, said, answer }, audience, signal) {
      const peer = await peerOf(audience, signal);
      const id = sessionId.replace(/[^\w-]/g, "-");
      const peers = { [peer]: { observe_me: true }, [ASSISTANT]: { observe_me: false, observe_others: false } };
      await post(`${base}/sessions`, { id, peers }, signal);
      const messages = [
        { peer_id: peer, content: said },
        { peer_id: ASSISTANT, content: answer },
      ];
      await post(`${base}/sessions/${id}/messages`, { messages }, signal);
    },
  };
}
