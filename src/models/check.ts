import { closest } from "fastest-levenshtein";
import type { Check } from "../config/load.ts";
import type { Path, Problem } from "../config/yaml.ts";
import { type Entry, withConnection } from "./endpoint.ts";
import { say } from "./messages.ts";
import { providerNamed, providers } from "./providers.ts";

/** A missing key is no mistake here: it matters only when its model is called. */
export const modelProblems: Check = ({ model, fallback_models, auxiliary }) => {
  const problemsOf = (path: Path, entry: Entry | undefined): Problem[] => {
    if (!entry?.provider) return [];
    if (!providerNamed(entry.provider)) {
      const names = Object.keys(providers);
      const nearest = closest(entry.provider.toLowerCase(), names);
      const message = say.unknownProvider({ nearest, names: names.join(", ") });
      return [{ path: [...path, "provider"], message }];
    }
    if (providerNamed(entry.provider)?.baseUrl || withConnection(entry, model).base_url) return [];
    const message = entry.provider === "azure" ? say.azureNeedsAddress() : say.customNeedsAddress();
    return [{ path: [...path, "provider"], message }];
  };
  return [
    ...problemsOf(["model"], model),
    ...fallback_models.flatMap((entry, index) => problemsOf(["fallback_models", index], entry)),
    ...Object.entries(auxiliary).flatMap(([task, entry]) => problemsOf(["auxiliary", task], entry)),
  ];
};
