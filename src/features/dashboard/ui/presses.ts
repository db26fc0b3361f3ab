// A press acts on what was read. A button that has just appeared, moved, changed its meaning or been pressed takes none,
// so neither a double click nor a list that changes under the pointer can reach something unread.

/** Longer than the half second that systems allow a double click. */
const SETTLE_MS = 600;
/** One of several choices changes nothing but the view, and a key such as Backspace is meant to repeat. */
const ACTING = "button:not([aria-pressed], [data-repeats])";

const settled = new WeakMap<Element, { meaning: string; left: number; top: number }>();
const timers = new WeakMap<Element, ReturnType<typeof setTimeout>>();
let lastPressed: Element | undefined;

/** Not `disabled`, which would take the keyboard's focus away. */
function unsettle(button: Element): void {
  button.setAttribute("aria-disabled", "true");
  clearTimeout(timers.get(button));
  const settle = (): void => {
    button.removeAttribute("aria-disabled");
    if (lastPressed === button) lastPressed = undefined;
  };
  timers.set(button, setTimeout(settle, SETTLE_MS));
}

function unsettleChanged(): void {
  const changed = [...document.querySelectorAll<HTMLElement>(ACTING)].filter((button) => {
    // Offsets stay as they are when the reader scrolls.
    const { offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight, ariaLabel, textContent } = button;
    const meaning = `${ariaLabel ?? textContent} ${button.closest(".row")?.querySelector(".title")?.textContent}`;
    const was = settled.get(button);
    const isInPlace =
      was && Math.abs(left - was.left) <= offsetWidth / 2 && Math.abs(top - was.top) <= offsetHeight / 2;
    if (isInPlace && was.meaning === meaning) return false;
    settled.set(button, { meaning, left, top });
    return true;
  });
  changed.forEach(unsettle);
}

function blockIfMistaken(click: MouseEvent): void {
  const button = click.target instanceof Element && click.target.closest(ACTING);
  if (!button) return;
  // A key goes to the button that has the focus, wherever that has moved, so only its repeat is a mistake.
  const isByKey = click.detail === 0;
  if (isByKey && button !== document.activeElement) return;
  const isMistake = isByKey ? button === lastPressed : button.hasAttribute("aria-disabled");
  if (isMistake) {
    click.preventDefault();
    click.stopPropagation();
  } else lastPressed = button;
  // A key that is held down presses once.
  if (!isMistake || isByKey) unsettle(button);
}

/** Holds for every button of every page, which need do nothing for it. */
export function guardPresses(): void {
  const watched = { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-label", "open"] };
  new MutationObserver(unsettleChanged).observe(document.body, watched);
  // These move things and change no element.
  for (const cause of ["load", "input"]) document.addEventListener(cause, unsettleChanged, true);
  addEventListener("resize", unsettleChanged);
  addEventListener("click", blockIfMistaken, true);
}
