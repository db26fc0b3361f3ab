import { type Catalogue, translateWith } from "../../../base/messages.ts";

// Awaited here, so that every other module of the page can say things as it loads.
const spoken: { language: string; catalogue: Catalogue } = await fetch("language.json")
  .then((response) => (response.ok ? response.json() : Promise.reject()))
  .catch(() => ({ language: "en", catalogue: {} }));

translateWith(() => spoken.catalogue);

export const { language } = spoken;
