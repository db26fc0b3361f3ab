import * as z from "zod";
import { slugOf } from "../../../access/audiences.ts";
import type { Settings } from "../../../config/settings.ts";
import { poster, RECALLED, type Recaller } from "./recaller.ts";

const found = z.object({ results: z.array(z.object({ memory: z.string() })) });

/** An audience is a user of mem0. The hosted platform and the open-source server differ in paths and headers. */
export function mem0(settings: Settings): Recaller {
  const { url, self_hosted: own, api_key: key = settings.variable("MEM0_API_KEY") } = settings.config.memory.mem0;
  const post = poster("mem0", url, !key ? {} : own ? { "x-api-key": key } : { authorization: `Token ${key}` });
  return {
    async recall(query, audience, signal) {
      const search = { query, filters: { user_id: `limpet-${slugOf(audience)}` }, top_k: RECALLED };
      const answer = own
        ? await post("/search", search, signal)
        : await post("/v3/memories/search/", { ...search, output_format: "v1.1" }, signal);
      return found.parse(answer).results.map(({ memory }) => ({ text: memory }));
    },
    async remember({ said, answer }, audience, signal) {
      const messages = [
        { role: "user", content: said },
        { role: "assistant", content: answer },
      ];
      await post(own ? "/memories" : "/v3/memories/add/", { messages, user_id: `limpet-${slugOf(audience)}` }, signal);
    },
  };
}
