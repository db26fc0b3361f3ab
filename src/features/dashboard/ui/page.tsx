import { type ComponentType, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { follow, isOffline, setToken, token, wasRefused } from "./api.ts";
import { refresh, toast } from "./data.ts";
import { link } from "./format.ts";
import { Icon } from "./icons.tsx";
import { Button, Problem, submitted } from "./kit.tsx";
import { Chat, chatEvents } from "./pages/chat.tsx";
import { Jobs } from "./pages/jobs.tsx";
import { Learning } from "./pages/learning.tsx";
import { Overview } from "./pages/overview.tsx";
import { Sessions } from "./pages/sessions.tsx";
import { Usage } from "./pages/usage.tsx";
import { Shared, useShared } from "./shared.ts";

const TOAST_MS = 7000;

const PAGES = [
  ["overview", "Overview", Overview],
  ["chat", "Chat", Chat],
  ["sessions", "Sessions", Sessions],
  ["learning", "Learning", Learning],
  ["jobs", "Jobs", Jobs],
  ["usage", "Usage", Usage],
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
  const [hasUnread, setUnread] = useState(false);
  const main = useRef<HTMLElement>(null);
  // A browser allows a site few connections, so a hidden tab gives its own up.
  const isFollowing = useShared(isInView);
  useEffect(() => {
    const leaving = new AbortController();
    if (isFollowing)
      void follow((event) => {
        if (event.type === "changed") refresh();
        if (event.type === "message" && route.value[0] !== "chat") setUnread(true);
        chatEvents.set(event);
      }, leaving.signal);
    return () => leaving.abort();
  }, [isFollowing]);
  useEffect(() => {
    document.title = `${title} · Limpet`;
    if (current === "chat") setUnread(false);
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [current, path[0]]);

  return (
    <div class="shell">
      <nav aria-label="Pages">
        <div class="brand">
          <img src="icon.svg" alt="" /> Limpet
        </div>
        {PAGES.map(([each, label]) => (
          <a href={link(each)} aria-current={each === current ? "page" : undefined}>
            <Icon name={each} /> {label}
            {each === "chat" && hasUnread && <span class="dot" role="img" aria-label="new messages" />}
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
      {useShared(isOffline) && <div class="toast failed">Limpet cannot be reached. Trying again…</div>}
      {shown && (
        <div class={shown.isError ? "toast failed" : "toast"}>
          <span class="grow">{shown.text}</span>
          <Button label="Dismiss" icon="remove" onPress={() => toast.set(undefined)} />
        </div>
      )}
    </div>
  );
}

const SignIn = () => (
  <form class="sign-in" onSubmit={submitted(({ given = "" }) => setToken(tokenIn(given) ?? given))}>
    <img src="icon.svg" alt="" />
    <h1>Sign in to Limpet</h1>
    <p class="muted">
      Run <code>limpet dashboard</code> where Limpet runs. Open the address that it prints, or paste it here.
    </p>
    {useShared(wasRefused) && <Problem>That token is wrong, or has been replaced.</Problem>}
    <input name="given" type="password" aria-label="Address or token" placeholder="Address or token" required />
    <button type="submit" class="primary">
      Sign in
    </button>
  </form>
);

const App = () => (useShared(token) ? <Shell key={token.value} /> : <SignIn />);

render(<App />, document.body);
