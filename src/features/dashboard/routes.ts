import { readFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { builtFile } from "../../base/build.ts";
import { UserError } from "../../base/errors.ts";
import { languageFor } from "../../base/languages.ts";
import { listenerFor } from "../../base/listener.ts";
import { type Reader, toJson, toPlain } from "../../base/messages.ts";
import { failureText } from "../../store/database.ts";
import { downloadOf } from "./api/files.ts";
import { openApi } from "./api/index.ts";
import type { Procedure } from "./api/procedure.ts";
import { Chat, HERE } from "./chat.ts";
import type { DashboardContext } from "./context.ts";
import { bodyUpTo, HttpError, needsToken, ownSiteOnly, strictHeaders } from "./guards.ts";
import { say } from "./messages.ts";
import { currentToken, type SignInCodes } from "./tokens.ts";

const BODY_MB = 1;

/** The first that a browser asks for and Limpet speaks. Browsers list them in the order of their weights. */
const browserLanguage = ({ req }: Context): string =>
  req
    .header("accept-language")
    ?.split(/\s*,\s*/)
    .map((tag) => languageFor(tag.split(";")[0]))
    .find(Boolean) ?? "en";

/** Whatever a file holds, no browser shows it as a page of this origin. */
const AS_DOWNLOAD = { "content-type": "application/octet-stream", "content-disposition": "attachment" };

/** The page's own files. They hold nothing of a home, and a browser fetches them before it can show a token. */
const ASSETS = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/page.js": ["page.js", "text/javascript; charset=utf-8"],
  "/page.css": ["page.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

export function openRoutes(dashboard: DashboardContext, codes: SignInCodes): RequestListener {
  const { settings, jobs, people, log } = dashboard;
  const readerOf = (context: Context): Reader => people.readers.at(HERE, browserLanguage(context));
  const chat = new Chat(dashboard);
  const procedures = new Map<string, Procedure>(Object.entries(openApi(dashboard, chat)));
  const download = downloadOf(dashboard);
  const smallBody = bodyUpTo(() => BODY_MB);
  const bodyWithFiles = bodyUpTo(
    () => BODY_MB + settings.config.limits.attachment_mb,
    () => say.filesTooLarge({ megabytes: settings.config.limits.attachment_mb }),
  );
  const app = new Hono().use(strictHeaders, ownSiteOnly(settings), async (context, next) => {
    await next();
    context.header("cache-control", "no-store");
  });

  for (const [path, [file, type]] of Object.entries(ASSETS))
    app.get(path, async (context) =>
      context.body(await readFile(builtFile("dashboard", file), "utf8"), 200, { "content-type": type }),
    );

  app.get("/language.json", async (context) => {
    const { language } = readerOf(context);
    const catalogue = language === "en" ? "{}" : await readFile(builtFile("dashboard", `${language}.json`), "utf8");
    return context.json({ language, catalogue: JSON.parse(catalogue) });
  });

  app.post("/api/trigger/:job", needsToken(settings, "trigger", "dashboard"), smallBody, async (context) => {
    const job = context.req.param("job");
    // `Jobs.require` suggests other jobs' names, which this token may not learn.
    if (!jobs.live(job)) throw new HttpError(404, say.noSuchJob({ job }));
    return context.json({ job, run: jobs.runNow(job, (await context.req.text()) || undefined, "trigger") }, 202);
  });

  app.post("/api/sign-in", smallBody, async (context) =>
    codes.redeem(await context.req.text())
      ? context.text(currentToken(settings, "dashboard"))
      : context.body(null, 401),
  );

  app.use("/api/*", needsToken(settings, "dashboard"));
  app.get("/api/events", (context) => streamEvents(context, chat, dashboard));
  app.get("/api/files/:id", async (context) =>
    context.body(await chat.files.read(context.req.param("id")), 200, AS_DOWNLOAD),
  );
  app.get("/api/download", async (context) => {
    const { audience, path = "" } = context.req.query();
    return context.body(await download({ audience, path }, context.req.raw.signal), 200, AS_DOWNLOAD);
  });
  app.post("/api/say", bodyWithFiles, async (context) => {
    const form = await context.req.formData().catch(unreadableAs("form"));
    const files = form.getAll("files").filter((file) => typeof file !== "string");
    people.readers.noteApp(HERE.channel, "owner", browserLanguage(context));
    await chat.say(String(form.get("text") ?? ""), files, form.get("id")?.toString());
    return context.json(null, 202);
  });
  app.post("/api/:name", smallBody, async (context) => {
    const procedure = procedures.get(context.req.param("name"));
    if (!procedure) return context.notFound();
    const input = await context.req.json<never>().catch(unreadableAs("JSON"));
    const result = await procedure(input, context.req.raw.signal);
    return context.body(settings.secrets.maskInJson(toJson(result ?? null, readerOf(context))), 200, {
      "content-type": "application/json",
    });
  });

  app.notFound((context) => context.json({ error: toPlain(say.noSuchRoute(), readerOf(context)) }, 404));
  app.onError((error, context) => {
    const status = error instanceof HttpError ? error.status : error instanceof UserError ? 400 : 500;
    if (status === 500) log.error({ err: error }, `The dashboard failed at ${context.req.path}`);
    return context.json({ error: settings.secrets.mask(toPlain(failureText(error), readerOf(context))) }, status);
  });
  return listenerFor(app);
}

const unreadableAs = (format: "form" | "JSON") => (): never => {
  throw new UserError(say.unreadableBody({ format }));
};

/** Server-sent events, for as long as the page is in view and its token holds. */
function streamEvents(context: Context, chat: Chat, { settings }: DashboardContext): Response {
  const token = currentToken(settings, "dashboard");
  // Keeps nginx from holding events back.
  context.header("x-accel-buffering", "no");
  return streamSSE(context, async (body) => {
    const leave = chat.watch((event) => {
      if (currentToken(settings, "dashboard") !== token) return body.abort();
      void body.writeSSE({ data: settings.secrets.maskInJson(JSON.stringify(event)) });
    });
    await new Promise<void>((resolve) => (body.aborted ? resolve() : body.onAbort(resolve)));
    leave();
  });
}
