import axe from "axe-core";

/** Size and colours do not depend on each other, so two looks cover both of each. */
export const LOOKS = [
  { viewport: { width: 1280, height: 800 }, colorScheme: "light" },
  { viewport: { width: 390, height: 760 }, colorScheme: "dark" },
];

/** Runs in the page. A link inside a sentence is as high as its line, which WCAG allows. */
function layoutFaults() {
  const small = [...document.querySelectorAll("a, button, input, select, textarea, summary")].filter((element) => {
    const { width, height } = element.getBoundingClientRect();
    const isInSentence = element.matches(":is(p, .prose) a");
    return element.checkVisibility() && !isInSentence && Math.min(width, height) < 43.5;
  });
  const wide = [...document.querySelectorAll("html, main")].filter((each) => each.scrollWidth > each.clientWidth);
  return [
    ...small.map((element) => `under 44 px: ${element.outerHTML.slice(0, 100)}`),
    ...wide.map(({ tagName }) => `${tagName} scrolls sideways`),
  ];
}

/** What axe-core calls serious or critical, and at a phone's size what is too small to touch or too wide. */
export async function faultsOn(page, { viewport, colorScheme }) {
  await page.setViewportSize(viewport);
  await page.emulateMedia({ colorScheme });
  // The page's security policy would refuse a script element.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 100)}`));
  return [...serious, ...(viewport.width < 760 ? await page.evaluate(layoutFaults) : [])];
}
