import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import decodeJpeg, { init } from "@jsquash/jpeg/decode.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PageKeeper } from "../../src/features/browser/keeper.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";
import { missing } from "../support/system.ts";
import { refOf, startSite } from "./shop.ts";

/** The tool in this process. A session's questions are kept in `asked`, and all get a no. */
function openBrowser(config) {
  const app = openTestApp(makeSettings(config));
  onTestFinished(() => app.close());
  const tool = app.extensions.tools().find(({ name }) => name === "browser");
  function session(sessionId, more = {}) {
    const asked = [];
    async function ask({ covers }) {
      if (run.reach.isApproved(covers)) return;
      asked.push(covers);
      throw new Error("Denied");
    }
    const run = makeRun({ settings: app.settings, sessionId, ask, ...more });
    async function use(action, args = {}) {
      const input = tool.input.parse({ action, ...args });
      const request = await tool.approval(input, run);
      if (request) await ask(request);
      return tool.run(input, run);
    }
    return { run, asked, use };
  }
  const check = app.extensions.all.find(({ checks }) => checks?.browser).checks.browser;
  return { app, tool, session, check };
}

test("a call that lacks an argument, or has no web address, is refused before Chromium starts", async () => {
  const { tool, session } = openBrowser({ browser: { program: "/no/such/chromium" } });
  expect(tool.input.safeParse({ action: "type", ref: "e1" }).error.message).toContain("type needs text");
  const { use } = session("a");
  await expect(use("open", { url: "file:///no/such/file" })).rejects.toThrow("http://");
  await expect(use("open", { url: (await startSite({})).url })).rejects.toThrow("not a public address");
  await expect(use("read")).rejects.toThrow("No page is open");
});

test("doctor says how to install Chromium, and fails only for a program that was chosen", async () => {
  const [chosen] = await openBrowser({ browser: { program: "/no/such/chromium" } }).check();
  expect([chosen.ok, String(chosen.text)]).toEqual([false, expect.stringContaining("/no/such/chromium")]);
  const { check } = openBrowser({});
  const { PATH } = process.env;
  process.env.PATH = "/no/such/folder";
  const [absent] = await check().finally(() => Object.assign(process.env, { PATH }));
  expect([absent.ok, String(absent.fix)]).toEqual([true, expect.stringContaining("apt install chromium")]);
});

const PDF_HEADERS = {
  "content-type": "application/pdf",
  "content-disposition": `inline; filename*=UTF-8''${encodeURIComponent("किराया.pdf")}`,
};

describe.skipIf(missing("chromium", "bwrap"))("in Chromium", () => {
  test("pages are read and used, and nothing goes to a new place without a yes", async () => {
    const strangers = new Set();
    onTestFinished(() => void vi.restoreAllMocks());
    vi.spyOn(PageKeeper.prototype, "admit").mockImplementation(({ hostname }) => {
      if (hostname !== "127.0.0.1") throw strangers.add(hostname);
    });
    const unlisted = await startSite({ "/": "private" });
    const lan = await startSite({ "/": "Heating" });
    const other = await startSite({ "/": "Elsewhere", "/frame": '<input aria-label="Card">' });
    const site = await startSite({
      "/": `<title>Home</title><p id="late"></p><script>fetch("/data").then((r) => r.text()).then((t) => late.append(t))</script>
        <img src="${unlisted.url}/"><img src="${lan.url}/"><a href="/long">Long</a><a href="/popup" target="_blank">More</a>
        <table><tr><th>Your pin<td><input type="password" aria-label="Pin" value="s3cret"><td>Due</table><iframe src="${other.url}/frame"></iframe>
        <input aria-label="Search" oninput="echo.href = this.value"><a id="echo" href="#">Echo</a>`,
      "/data": "Made by a script",
      "/popup": "<h1>In a new window</h1>",
      "/long": `${Array.from({ length: 1500 }, (_, row) => `<p>Row ${row} of the list</p>`).join("")}
        <script>onscroll = () => document.title = "Scrolled"</script>`,
      "/away": ({ response, url }) => void response.writeHead(302, { location: `${other.url}/${url.search}` }),
      "/paper.pdf": ({ response }) => response.writeHead(200, PDF_HEADERS) && "%PDF-1.4",
      "/pay": `<form action="/paid"><input name="card" oninput="value = value.replace(/^(\\d{4})(\\d)/, '$1 $2')"></form>`,
      "/paid": "Paid with 1234 5678",
      "/never": () => new Promise(() => {}),
    });
    const { app, session, check } = openBrowser({
      web: { allow_private: [site.host, other.host], trusted_hosts: [lan.host] },
    });
    const { run, use, asked } = session("a");

    let page = await use("open", { url: site.url });
    expect(page).toContain("Made by a script");
    expect(page).toMatch(/textbox "Pin" \[\w+\]: \(hidden\)/);
    expect(page).not.toContain("s3cret");
    expect(run.holdsOutsideText()).toBe(true);
    expect([unlisted.asked, lan.asked]).toEqual([[], []]);
    expect((await use("screenshot")).images[0].data.subarray(0, 2)).toEqual(Buffer.from([0xff, 0xd8]));
    await expect(use("click", { ref: "e999" })).rejects.toThrow("no element e999");
    await expect(use("type", { ref: refOf(page, 'textbox "Search"'), text: "x" })).rejects.toThrow("Denied");
    await expect(use("open", { url: `${site.url}/long?secret` })).rejects.toThrow("Denied");
    expect(asked.splice(0)).toEqual([`host ${site.host}`, `host ${site.host}`]);

    // A named host is no way to another: not by a frame, an echo or a redirect.
    run.reach.noteTyped(site.url);
    await expect(use("type", { ref: refOf(page, 'textbox "Card"'), text: "secret" })).rejects.toThrow("Denied");
    page = await use("type", { ref: refOf(page, 'textbox "Search"'), text: `${other.url}/?secret` });
    await expect(use("click", { ref: refOf(page, 'link "Echo"') })).rejects.toThrow("Denied");
    await expect(use("open", { url: `${other.url}/?secret` })).rejects.toThrow("Denied");
    expect(await use("click", { ref: refOf(page, 'link "More"') })).toContain("In a new window");
    expect(await use("back")).toContain("Made by a script");
    await expect(use("open", { url: `${site.url}/away?secret` })).rejects.toThrow("Denied");
    expect(asked).toEqual(Array(4).fill(`host ${other.host}`));
    expect(other.asked).toEqual(["/frame"]);

    page = await use("open", { url: `${site.url}/long` });
    expect(page).not.toContain("Row 1499");
    const offset = Number(/offset (\d+)/.exec(page)[1]);
    expect(await use("read", { offset })).toContain("Row 1499");
    expect((await use("read", { text: "row 700 " })).split("\n")).toHaveLength(5);
    await use("scroll");
    await expect.poll(() => use("read")).toContain("Scrolled");

    const [, path] = /Downloaded to (\S+-किराया\.pdf)/.exec(await use("open", { url: `${site.url}/paper.pdf` }));
    expect(readFileSync(join(app.settings.home.files, path), "utf8")).toBe("%PDF-1.4");
    expect(await use("open", { url: lan.url })).toContain("Heating");

    await expect(use("takeover", { text: "Log in" })).rejects.toThrow("needs the dashboard");

    // The owner's own takeover. A page may reformat what they type, and send it in an address.
    const { takeover } = app;
    const tap = ["down", "up"].map((type) => ({ type, x: 30, y: 18 }));
    await takeover.drive([{ type: "open", url: `${site.url}/pay` }, ...tap, { type: "text", text: "12345678" }]);
    await takeover.drive([{ type: "key", key: "Enter" }]);
    await expect.poll(() => site.asked).toContain("/paid?card=1234+5678");
    takeover.handBack();
    await expect(takeover.drive(tap)).rejects.toThrow("handed back");
    await expect(use("open", { url: `${site.url}/paid?empty` })).rejects.toThrow("Denied");
    expect(asked.at(-1)).toBe("login 127.0.0.1");
    app.settings.append(["browser", "trusted_sites"], "127.0.0.1");
    expect(await use("open", { url: `${site.url}/paid` })).toContain("Paid with (hidden)");

    // Another session has a tab of its own, which a stop closes.
    const stop = new AbortController();
    const hanging = session("b", { signal: stop.signal }).use("open", { url: `${site.url}/never` });
    await expect.poll(() => site.asked).toContain("/never");
    stop.abort();
    await expect(hanging).rejects.toThrow();
    expect(await use("read")).toContain("Paid");
    expect(String((await check())[0].text)).toMatch(/Chromium \d+/);

    app.settings.change([[["browser", "idle"], "1s"]]);
    await use("read");
    await once(app.takeover.browser, "ended");
    await expect(use("read")).rejects.toThrow("No page is open");
    expect([...strangers].filter((host) => host !== "nowhere.invalid")).toEqual([]);
  });

  test("what the owner typed is hidden in the next browser too, once it visits that site", async () => {
    let name = "";
    const site = await startSite({
      "/": '<form action="/save"><input name="name"></form>',
      "/save": ({ url }) => {
        name = url.searchParams.get("name");
        return "Saved";
      },
      "/account": () => `<p>Hello ${name}</p>`,
      "/form": ({ url }) => `<input value="${url.search ? name : "Someone else"}">`,
    });
    const elsewhere = site.url.replace("127.0.0.1", "localhost");
    const { app, session } = openBrowser({
      web: { trusted_hosts: [site.host, new URL(elsewhere).host] },
      browser: { trusted_sites: ["127.0.0.1"], idle: "1s" },
    });
    const { takeover } = app;
    const tap = ["down", "up"].map((type) => ({ type, x: 30, y: 18 }));
    await takeover.drive([{ type: "open", url: site.url }, ...tap, { type: "text", text: "Paris" }]);
    await takeover.drive([{ type: "key", key: "Enter" }]);
    await expect.poll(() => name).toBe("Paris");
    takeover.handBack();
    await once(takeover.browser, "ended");

    app.settings.change([[["browser", "idle"], "10m"]]);
    const { use } = session("a");
    expect(await use("open", { url: `${elsewhere}/account` })).toContain("Hello Paris");
    expect.soft(await use("open", { url: `${site.url}/account` })).toContain("Hello (hidden)");
    await init({ wasmBinary: readFileSync("node_modules/@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm") });
    // Playwright paints over in magenta.
    async function isFieldPainted(path) {
      await use("open", { url: site.url + path });
      const { data, width } = await decodeJpeg((await use("screenshot")).images[0].data);
      return data[(18 * width + 140) * 4 + 1] < 100;
    }
    expect([await isFieldPainted("/form?own"), await isFieldPainted("/form")]).toEqual([true, false]);
  });
});
