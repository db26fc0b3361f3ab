import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { serve } from "../support/http.ts";

export const [USER, PASSWORD] = ["ann@example.com", ' c0rrect "horse" é'];

const at = (top) => `style="position:absolute;left:20px;top:${top}px;width:200px;height:40px"`;
const LOGIN = `<form method="post" action="/login"><input name="user" aria-label="User" ${at(20)}>
  <input name="password" type="password" aria-label="Password" ${at(80)}><button ${at(140)}>Log in</button></form>`;
const ORDER = `<form method="post" action="/order" enctype="multipart/form-data" onsubmit="return confirm('Buy it?')">
  <label>Street <input name="street"></label>
  <label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
  <label><input type="checkbox" name="gift"> Gift</label>
  <label>Design <input type="file" name="design"></label><button>Order</button></form>`;

/** A server with the given pages, each HTML or a handler. It lists the addresses that it was asked for. */
export async function startSite(pages) {
  const asked = [];
  const site = await serve((call) => {
    const { url, response } = call;
    if (url.pathname !== "/favicon.ico") asked.push(url.pathname + url.search);
    const page = pages[url.pathname];
    return Promise.resolve(typeof page === "function" ? page(call) : page).then((html) => {
      if (!response.headersSent) response.writeHead(html ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
      response.end(typeof html === "string" ? html : undefined);
    });
  });
  onTestFinished(site.close);
  return { ...site, host: new URL(site.url).host, asked };
}

/** Its login is a session cookie, which Chromium by itself forgets when it ends. */
export async function startShop() {
  const [cookie, orders] = [`session=${randomUUID()}`, []];
  const inside = (page) => (call) => (call.request.headers.cookie === cookie ? page(call) : LOGIN);
  const shop = await startSite({
    "/": inside(() => `<h1>Hello ${USER}</h1>${ORDER}`),
    "/login"({ body, response }) {
      const form = new URLSearchParams(String(body));
      if (form.get("user") !== USER || form.get("password") !== PASSWORD) return LOGIN;
      response.writeHead(303, { location: "/", "set-cookie": `${cookie}; HttpOnly` });
    },
    "/order": inside(async ({ body, request }) => {
      const form = Object.fromEntries(await new Response(body, { headers: request.headers }).formData());
      orders.push({ ...form, design: `${form.design.name} ${form.design.type} ${await form.design.text()}` });
      return "<p>Thank you</p>";
    }),
    "/orders": inside(() => '<a href="/receipt">Receipt</a>'),
    "/receipt": inside(({ response }) => {
      response.writeHead(200, { "content-disposition": 'attachment; filename="receipt 1.txt"' });
      return `Paid for ${orders.length} order to ${orders[0].street}`;
    }),
  });
  return { ...shop, orders };
}

/** The ref of the element whose line starts so. */
export function refOf(page, start) {
  const line = page.split("\n").find((each) => each.trim().startsWith(start));
  if (!line) throw new Error(`No ${start} in:\n${page}`);
  return /\[(\w*e\d+)\]/.exec(line)[1];
}
