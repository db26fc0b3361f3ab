import axe from "axe-core";

const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 760 } };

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

/** Runs in the page. */
async function seriousFaults() {
  const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 100)}`));
}

/** What axe-core calls serious or critical at each size, light and dark, and what a phone finds too small or too wide. */
export async function faultsOn(page) {
  const [faults, before] = [[], page.viewportSize()];
  // The page's security policy would refuse a script element.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      faults.push(...(await page.evaluate(seriousFaults)).map((fault) => `${size}, ${colorScheme}: ${fault}`));
    }
    if (size === "phone") faults.push(...(await page.evaluate(layoutFaults)));
  }
  await page.setViewportSize(before);
  return faults;
}
