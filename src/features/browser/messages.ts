import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("browser", {
  found: "The browser is {version}",
  title: "Browser, for pages that need a login or a form",
  whatNow: "What about the browser?",
  later: "Leave it for later",
  lookAgain: "I have installed it: look again",
  givePath: "Say where Chrome or Chromium is",
  path: "The program's path",
  missing: [
    "There is no browser, since Chromium is not installed.",
    "Run `sudo apt install chromium`, or on Ubuntu install Google Chrome: a snap cannot run in Limpet's sandbox.",
  ],
  noSuchProgram: ["`browser.program` names {program}, which cannot be run.", "Correct the setting, or remove it."],
  noSandbox: [
    "There is no browser, since its sandbox does not start: {cause}",
    "It needs Linux and a working bubblewrap: `sudo apt install bubblewrap`. See docs/browser.md.",
  ],
  seeDocs: "See docs/browser.md.",
  ended: "The browser has ended. {complaint}",
  overdue: "The browser did not answer within {duration}, and was closed.",
  askToAct:
    "I would like to use {site} in the browser, where you may be logged in. I am asking because I would act in your name, and a page could mislead me. A yes holds for this conversation.",
  label: "Takeover {id}",
  pleaseTakeOver:
    "Please take over the browser at {host}: {reason}\nOpen **Browser** in the dashboard within {duration}, and press **Hand back** when you are done.",
  handedBack: "The owner has handed the browser back.",
  taken: "The owner has the browser until they press Hand back in the dashboard.",
  notTaken: "The browser has been handed back.",

  // The action in an approval. `element` is a line of the page's text.
  open: "open {address}",
  click: "click {element}",
  type: "type {element}: {given}",
  pick: "pick {element}: {given}",
  press: "press {element}: {given}",
  upload: "upload {element}: {given}",

  // What is wrong with a value. Each follows its key's name.
  mustBeSite: "must be a site with no scheme or port, such as example.com",
});
