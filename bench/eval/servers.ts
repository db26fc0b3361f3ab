// The loopback servers that a task declares, and the settings that lead Limpet to them.
import { startShop, startSite } from "../../test/browser/shop.ts";
import { startRadicale } from "../../test/calendar/support.ts";
import { startMailbox } from "../../test/mail/support.ts";

export async function startServers({ pages, shop, mails, events }) {
  const site = shop ? await startShop() : await startSite(pages ?? {});
  const config = {};
  if (pages || shop) config.web = { allow_private: [site.host] };
  if (pages?.["/search"]) config.web.searxng_url = site.url;

  const mailbox = mails && (await startMailbox());
  for (const mail of mails ?? []) await mailbox.receive(mail);
  if (mailbox) config.mail = mailbox.settings;

  const calendar = events && (await startRadicale());
  await calendar?.makeCalendar("home");
  for (const [index, event] of (events ?? []).entries())
    await calendar.put(`home/${index}.ics`, [`UID:event-${index}`, ...event]);
  if (calendar) config.calendar = calendar.settings;

  return { site, mailbox, calendar, config, close: () => Promise.all([mailbox?.close(), calendar?.close()]) };
}
