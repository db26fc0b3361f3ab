// Which models there are to choose from, and whether a name is one of them.
import { closest } from "fastest-levenshtein";
import { UserError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import type { Settings } from "../config/settings.ts";
import type { Listed } from "./catalog.ts";
import { chainFor, connectionProblem, type Endpoint, problemOf, providerOf } from "./endpoint.ts";
import { isRetired, listedIds, listingOf, retiresSoon } from "./listings.ts";
import { say } from "./messages.ts";
import { priceOf, usdIn } from "./price.ts";
import { type Provider, providers } from "./providers.ts";
import { modelsAt } from "./query.ts";
import { ModelError } from "./types.ts";

export interface Offer {
  /** `provider:id` */
  name: string;
  id: string;
  price: ReturnType<typeof priceOf>;
}

/** Empty if the server is down or keeps no list, which says nothing against a model. */
const serversList = (settings: Settings, endpoint: Endpoint, signal: AbortSignal): Promise<Listed[]> =>
  modelsAt(settings, endpoint.entry, signal, endpoint.setting).catch((error: unknown) => {
    if (error instanceof ModelError) return [];
    throw error;
  });

/** Says so if the server's list shows that it lacks the model. */
export function absenceOf(endpoint: Endpoint, models: Listed[]): Message | undefined {
  const { name, provider } = endpoint;
  if (models.length === 0 || provider.listOmits === "any") return undefined;
  const id = endpoint.id.replace(provider.listPrefix ?? "", "");
  const ids = models.map((model) => model.id);
  // Lists leave out Ollama's usual tag, OpenRouter's variants and presets, and the undated names of dated models.
  const isListed = ids.some((each) => [each, each.replace(/(:latest|-\d{8})$/, "")].includes(id));
  const isVariant = provider.hasVariants && (id.includes("@preset/") || ids.includes(id.replace(/(:\w+)+$/, "")));
  const listing = listingOf(endpoint);
  const isCurrent = listing ? !isRetired(listing) : Object.values(provider.media ?? {}).includes(id);
  const mayBeOmitted = provider.listOmits === "some" || (listing && id.endsWith("-latest"));
  if (isListed || isVariant || (isCurrent && mayBeOmitted)) return undefined;
  return say.notListed({ name, nearest: closest(id, ids) });
}

export function retirementOf(endpoint: Endpoint): Message | undefined {
  const listing = listingOf(endpoint);
  if (!listing?.retires || !retiresSoon(listing)) return undefined;
  const facts = { name: endpoint.name, date: listing.retires, isPast: isRetired(listing) };
  return listing.successor ? say.retiresFor({ ...facts, successor: listing.successor }) : say.retires(facts);
}

/** Why a chat or a job should not be given this model. Throws if its provider lacks a key or an address. */
export async function objectionTo(
  settings: Settings,
  model: string,
  signal: AbortSignal,
): Promise<Message | undefined> {
  const [endpoint] = chainFor(settings, { model });
  const problem = problemOf(endpoint);
  if (problem) throw new UserError(problem.text);
  if (chainFor(settings, {}).some(({ name }) => name === endpoint.name)) return undefined;
  if (listingOf(endpoint)?.task) return say.doesNotChat({ name: endpoint.name });
  return absenceOf(endpoint, await serversList(settings, endpoint, signal));
}

/** The chat's model, those in the settings, the default of each provider with a key, then the rest at the chat's provider. */
export async function offers(settings: Settings, model: string | undefined, signal: AbortSignal): Promise<Offer[]> {
  const at = (name: string): Endpoint => chainFor(settings, { model: name })[0];
  const standing = chainFor(settings, { model });
  const [current] = standing;
  const others = Object.entries<Provider>(providers).flatMap(([name, { keyVariable = "", defaultModel }]) => {
    const isInUse = standing.some(({ provider }) => provider.keyVariable === keyVariable);
    return defaultModel && !isInUse && settings.variable(keyVariable) ? at(`${name}:${defaultModel}`) : [];
  });
  const told = new Map((await serversList(settings, current, signal)).map((each) => [each.id, each]));
  const ids = told.size > 0 ? [...told.keys()] : listedIds(current);
  // An id that a server made up must not break out of its backticks.
  const rest = (current.provider.listOmits === "any" ? [] : ids)
    .filter((id) => /^[^\s`]{1,200}$/.test(id))
    .flatMap((id) => {
      const listing = listingOf(current, id);
      const modalities = told.get(id)?.architecture?.output_modalities;
      const chats = !listing?.task && (!Array.isArray(modalities) || modalities.includes("text"));
      return chats && !(listing && retiresSoon(listing)) ? { id, isKnown: !!listing } : [];
    })
    .sort((a, b) => Number(b.isKnown) - Number(a.isKnown))
    .map(({ id }) => at(`${providerOf(current.entry)}:${id}`));
  const usable = [...standing, ...others, ...rest].filter((each) => each.id && !connectionProblem(each));
  return [...new Map(usable.map((each) => [each.name, each])).values()].map((endpoint) => {
    const { name, id, entry, baseUrl } = endpoint;
    const stated = !entry.price && baseUrl === current.baseUrl ? statedPrice(told.get(id)) : undefined;
    return { name, id, price: stated ?? priceOf(endpoint) };
  });
}

function statedPrice(model: Listed | undefined): Offer["price"] {
  const [input, output] = [usdIn(model?.pricing?.prompt), usdIn(model?.pricing?.completion)];
  return input === undefined || output === undefined ? undefined : { input: input * 1e6, output: output * 1e6 };
}
