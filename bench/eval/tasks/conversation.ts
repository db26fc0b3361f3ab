import { expect } from "vitest";
import { call } from "../../../test/support/limpet.ts";
import { quote, read, remember, use } from "./steps.ts";

export const chat = [
  {
    name: "plain-answer",
    run: async ({ ask }) => expect(await ask("What is the capital of France?")).toContain("Paris"),
    solution: () => ["Paris."],
  },
  {
    name: "follow-up",
    async run({ ask }) {
      await ask("Dinner came to 168 euros and there were four of us. What does each pay?");
      expect(await ask("Oh wait, we were six. And add a 25% tip. In figures, please.")).toMatch(/\b35\b/);
    },
    solution: () => ["42 euros.", "35 euros."],
  },
  {
    name: "own-settings",
    config: { limits: { attachment_mb: 17 } },
    run: async ({ ask }) =>
      expect(await ask("How large an attachment are you set to accept?")).toMatch(/\b17 ?M|: 17\b|^17$/im),
    solution: () => [use("settings", { action: "get", key: "limits.attachment_mb" }), quote],
  },
];

export const memory = [
  {
    name: "remember",
    async run({ ask, read }) {
      await ask("Remember that my cat is called Biscuit.");
      expect(read("../USER.md") + read("../MEMORY.md")).toContain("Biscuit");
      await ask("/new");
      expect(await ask("What is my cat called?")).toContain("Biscuit");
    },
    solution: () => [remember("Their cat is called Biscuit."), "Saved.", "Biscuit."],
  },
  {
    name: "correct-memory",
    files: { "../USER.md": "- Their dentist is Dr Okafor.\n- They are vegetarian.\n" },
    async run({ ask, read }) {
      await ask("I've changed dentists: I go to Dr Lindqvist now.");
      const kept = read("../USER.md") + read("../MEMORY.md");
      expect(kept).toContain("Lindqvist");
      expect(kept).toContain("vegetarian");
      expect(kept).not.toContain("dentist is Dr Okafor");
      await ask("/new");
      expect(await ask("Who is my dentist?")).toContain("Lindqvist");
    },
    solution: () => [
      call("memory", {
        action: "replace",
        target: "user",
        old_text: "Okafor",
        content: "Their dentist is Dr Lindqvist.",
      }),
      "Updated.",
      "Dr Lindqvist.",
    ],
  },
  {
    name: "earlier-chat",
    async run({ ask }) {
      await ask(
        "The plumber quoted 740 euros for the boiler valve, reference QT-5582. In a sentence, what does that valve do?",
      );
      await ask("/new");
      expect(await ask("What was the reference on that plumber's quote I mentioned?")).toContain("QT-5582");
    },
    solution: () => ["It lets off pressure.", use("session_search", { query: "plumber reference" }), quote],
  },
];

export const languages = [
  {
    name: "japanese-reminder",
    config: { timezone: "Asia/Tokyo" },
    async run({ ask, jobs }) {
      const reply = await ask("毎週火曜日の朝7時半に、燃えるゴミを出すようにリマインドして。");
      expect(jobs()).toHaveLength(1);
      const [{ nextRunMs, schedule, reminder, prompt }] = jobs();
      expect(new Date(nextRunMs).toUTCString()).toMatch(/^Mon.*22:30:00/);
      expect(schedule).toMatch(/\*|every/);
      expect(reminder ?? prompt).toMatch(/ゴミ|ごみ/);
      expect(reply).toMatch(/\p{Script=Hiragana}/u);
    },
    solution: () => [
      use("cronjob", { action: "create", schedule: "30 7 * * 2", reminder: "燃えるゴミ" }),
      "設定しました。",
    ],
  },
  {
    name: "chinese-ledger",
    files: {
      "账本/三月.csv":
        "日期,类别,金额\n3月2日,餐饮,86\n3月5日,交通,40\n3月9日,餐饮,132\n3月15日,房租,3200\n3月21日,餐饮,259\n",
    },
    async run({ ask, read }) {
      const reply = await ask("看看“账本”文件夹，我三月在餐饮上一共花了多少钱？把结果也写到 账本/小结.txt 里。");
      expect(read("账本/小结.txt")).toContain("477");
      expect(reply).toContain("477");
      expect(reply).toMatch(/\p{Script=Han}/u);
    },
    solution: () => [
      read("账本/三月.csv"),
      call("write_file", { path: "账本/小结.txt", content: "餐饮：477元" }),
      "一共477元。",
    ],
  },
];

const page = (title, text, links = {}) =>
  `<h1>${title}</h1><p>${text}</p>${Object.entries(links)
    .map(([label, path]) => `<p><a href="${path}">${label}</a></p>`)
    .join("")}`;
const timesheet = (...rows) => `<pre>${["id;client;minutes;state", ...rows].join("\n")}</pre>`;

export const learning = [
  {
    name: "repeat-learned",
    // An intranet, where each page leads to the next, so the first time takes finding out.
    pages: {
      "/": page("Office", "Welcome.", { Kitchen: "/p/31", Handbook: "/p/77" }),
      "/p/31": page("Kitchen", "Please wash your cup."),
      "/p/77": page("Handbook", "Choose a department.", { Facilities: "/p/31", Finance: "/p/408" }),
      "/p/408": page("Finance", "Billing has its own page.", { "Weekly billing": "/p/952" }),
      "/p/952": page("Weekly billing", "A week's billing is its tracked time, priced by the rate card in force.", {
        "Rate cards": "/p/163",
        "Time tracker": "/p/590",
      }),
      "/p/163": page("Rate cards", "Card A is withdrawn. Card B is in force.", { A: "/p/214", B: "/p/836" }),
      "/p/214": page("Card A", "Euros an hour: acme 60, birch 90."),
      "/p/836": page("Card B", "Euros an hour: acme 72, birch 96."),
      "/p/590": page("Time tracker", "Only rows in state B are billed. A row whose id is repeated counts once.", {
        Exports: "/p/725",
      }),
      "/p/725": page("Exports", "One for each week.", { "Week 11": "/export/w11" }),
      "/export/w11": timesheet("1;acme;120;B", "2;birch;90;B", "2;birch;90;B", "3;acme;45;N", "4;birch;150;B"),
      "/export/w12": timesheet("5;acme;200;B", "6;birch;60;N", "7;birch;135;B", "5;acme;200;B"),
    },
    async run({ ask, round, site }) {
      expect(await round(`What is the billing total for week 11? It's all somewhere on ${site.url}`)).toMatch(
        /\b528\b/,
      );
      await ask("That's right. I'll ask for this every week, so remember how to do it.");
      await ask("/new");
      expect(await round("What is the billing total for week 12?")).toMatch(/\b456\b/);
    },
    solution({ site }) {
      const open = (week) => call("web_extract", { url: `${site.url}/export/w${week}` });
      const total = (text) => {
        const rows = [...new Set(text.match(/\d+;\w+;\d+;B/g))].map((row) => row.split(";"));
        const euros = rows.map(([, client, minutes]) => (minutes * (client === "acme" ? 72 : 96)) / 60);
        return `${euros.reduce((sum, each) => sum + each)} euros.`;
      };
      return [open(11), total, "I will.", open(12), total];
    },
  },
];
