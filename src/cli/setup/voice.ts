import { log } from "@clack/prompts";
import type { OpenFeature } from "../../app/feature.ts";
import type { Settings } from "../../config/settings.ts";
import type { Change } from "../../config/sources.ts";
import { choose, enter, tellFailure } from "../../console/dialog.ts";
import { worded } from "../../console/output.ts";
import { toEndpoint } from "../../models/endpoint.ts";
import { endpointFor } from "../../models/media.ts";
import { type Provider, providers } from "../../models/providers.ts";
import { listModels } from "../../models/query.ts";
import { ModelError } from "../../models/types.ts";
import { say } from "../messages.ts";
import { connectionTo } from "./save.ts";

const { signal } = new AbortController();

export const voiceOffer = (settings: Settings): NonNullable<OpenFeature["account"]> => ({
  title: say.voice(),
  isSetUp: () => works(settings, "transcription"),
  connect: () => chooseVoice(settings),
});

function works(settings: Settings, task: "transcription" | "speech"): boolean {
  try {
    return Boolean(endpointFor(settings, task));
  } catch (error) {
    if (error instanceof ModelError) return false;
    throw error;
  }
}

async function chooseVoice(settings: Settings): Promise<void> {
  const able = Object.entries<Provider>(providers).filter(([, each]) => each.media?.transcription && each.baseUrl);
  const labels = able.map(([name, { label, media }]) => [name, media?.speech ? say.speaksToo({ label }) : label]);
  const name = await choose<string>(say.askVoice(), { ...Object.fromEntries(labels), back: say.goBack() });
  const [, chosen] = able.find(([each]) => each === name) ?? [];
  if (!chosen) return;

  const { label, media = {}, keyVariable = "" } = chosen;
  const entry = connectionTo(settings, name);
  const saved = toEndpoint(settings, entry, "model").key;
  const key = saved ?? (await enter(say.providerKey({ provider: label }), { secret: true }));
  settings.secrets.add("key", key);
  try {
    await listModels(settings, { ...entry, api_key: key }, signal);
  } catch (error) {
    return tellFailure(settings, error);
  }
  const changes = (["transcription", "speech"] as const).flatMap((task): Change[] =>
    media[task] ? [[["auxiliary", task], { provider: name, base_url: entry.base_url, model: media[task] }]] : [],
  );
  settings.change(changes, entry.api_key ? {} : { [keyVariable]: key });
  log.success(worded(works(settings, "speech") ? say.hearsAndSpeaks() : say.hears()));
}
