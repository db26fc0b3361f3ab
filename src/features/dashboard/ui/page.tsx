import { type ComponentType, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { follow, isOffline, setToken, token } from "./api.ts";
import { refresh, toast } from "./data.ts";
import { link } from "./format.ts";
import { Icon } from "./icons.tsx";
import { Button, Problem, submitted, withCode } from "./kit.tsx";
import { language } from "./language.ts";
import { say } from "./messages.ts";
import { Browser } from "./pages/browser.tsx";
import { Chat, chatEvents } from "./pages/chat.tsx";
import { Files } from "./pages/files.tsx";
import { Jobs } from "./pages/jobs.tsx";
import { Learning } from "./pages/learning.tsx";
import { Overview } from "./pages/overview.tsx";
import { Secrets } from "./pages/secrets.tsx";
import { Sessions } from "./pages/sessions.tsx";
import { Settings } from "./pages/settings.tsx";
import { Tasks } from "./pages/tasks.tsx";
import { Usage } from "./pages/usage.tsx";
import { guardPresses } from "./presses.ts";
import { Shared, useShared } from "./shared.ts";
import { lookForMessages, useUnread } from "./unread.ts";

const TOAST_MS = 7000;

const PAGES = [
  ["overview", say.overview(), Overview],
  ["chat", say.chat(), Chat],
  ["tasks", say.tasks(), Tasks],
  ["files", say.files(), Files],
  ["sessions", say.sessions(), Sessions],
  ["learning", say.learning(), Learning],
  ["browser", say.browser(), Browser],
  ["jobs", say.jobs(), Jobs],
  ["usage", say.usage(), Usage],
  ["settings", say.settings(), Settings],
  ["secrets", say.secrets(), Secrets],
] as const satisfies [string, string, ComponentType<{ path: string[] }>][];

const tokenIn = (address: string): string | null => new URLSearchParams(address.split("#")[1]).get("token");

/** A code that is spent leaves the page as it was: signed in, or asking for the token. */
async function signInWith(code: string): Promise<void> {
  const response = await fetch("api/sign-in", { method: "POST", body: code }).catch(() => undefined);
  if (response?.ok) setToken(await response.text());
}

/** Takes a token or a one-time code out of the address, where it would stay in view. */
function readAddress(): string[] {
  const given = tokenIn(location.href);
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (given) setToken(given);
  if (code) void signInWith(code);
  if (given || code) history.replaceState(null, "", link("overview"));
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    // A link that was cut short leads to the overview.
    return [];
  }
}

const route = new Shared(readAddress());
const isInView = new Shared(!document.hidden);
addEventListener("hashchange", () => route.set(readAddress()));
document.addEventListener("visibilitychange", () => isInView.set(!document.hidden));

function Shell() {
  const [name, ...path] = useShared(route);
  const [current, title, Page] = PAGES.find(([each]) => each === name) ?? PAGES[0];
  const main = useRef<HTMLElement>(null);
  // A browser allows a site few connections, so a hidden tab gives its own up.
  const isFollowing = useShared(isInView);
  const hasUnread = useUnread(isFollowing && current === "chat");
  useEffect(() => {
    const leaving = new AbortController();
    if (isFollowing)
      void follow((event) => {
        if (event.type === "changed") refresh();
        if (event.type === "changed" || (event.type === "message" && !event.draft)) lookForMessages();
        chatEvents.set(event);
      }, leaving.signal);
    return () => leaving.abort();
  }, [isFollowing]);
  useEffect(() => {
    document.title = `${hasUnread ? "● " : ""}${title} · Limpet`;
  }, [title, hasUnread]);
  useEffect(() => {
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
    // On a phone the bar scrolls.
    document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [current, path[0]]);

  return (
    <div class="shell">
      <nav aria-label={say.pages()}>
        <div class="brand">
          <img src="icon.svg" alt="" /> Limpet
        </div>
        {PAGES.map(([each, label]) => (
          <a href={link(each)} aria-current={each === current ? "page" : undefined}>
            <Icon name={each} /> {label}
            {each === "chat" && hasUnread && <span class="dot" role="img" aria-label={say.newMessages()} />}
          </a>
        ))}
      </nav>
      <main ref={main} key={link(current, path[0] ?? "")} class={current} tabIndex={-1}>
        <Page path={path} />
      </main>
      <Notices />
    </div>
  );
}

function Notices() {
  const shown = useShared(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(undefined), TOAST_MS + 30 * (shown?.text.length ?? 0));
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="notices" role="status">
      {useShared(isOffline) && <div class="toast failed">{say.reconnecting()}</div>}
      {shown && (
        <div class={shown.isError ? "toast failed" : "toast"}>
          <span class="grow">{shown.text}</span>
          <Button label={say.dismiss()} icon="remove" onPress={() => toast.set(undefined)} />
        </div>
      )}
    </div>
  );
}

const SignIn = () => (
  <form class="sign-in" onSubmit={submitted(({ given = "" }) => setToken(tokenIn(given) ?? given))}>
    <img src="icon.svg" alt="" />
    <h1>{say.signInTitle()}</h1>
    <p class="muted">{withCode(say.signInHint())}</p>
    {useShared(token) === "" && <Problem>{say.wrongToken()}</Problem>}
    <input name="given" type="password" aria-label={say.addressOrToken()} placeholder={say.addressOrToken()} required />
    <button type="submit" class="primary">
      {say.signIn()}
    </button>
  </form>
);

const App = () => (useShared(token) ? <Shell key={token.value} /> : <SignIn />);

document.documentElement.lang = language;
guardPresses();
render(<App />, document.body);
