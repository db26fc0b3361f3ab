import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LOCAL } from "../faults/support.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { countTokens, startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { purposeOf } from "./support.ts";

const TURNS = 200;
const CONTEXT = 8192;
const LANGUAGES = {
  English: { sentence: "The harbour lights came on early while we talked about the plan. ", charsPerWord: 6 },
  Japanese: { sentence: "計画について話している間に、港の明かりが早めに灯りました。", charsPerWord: 2 },
};

test.each([
  ["English", 15],
  ["Japanese", 25],
])(
  "200 turns with tools go through on 8,192 tokens, in %s with both memory files full",
  async (language, mostSummaries) => {
    const { sentence, charsPerWord } = LANGUAGES[language];
    const prose = (chars) => sentence.repeat(chars).slice(0, chars).trim();
    const telegram = await startTelegram();
    const model = await startModel([], { contextLength: CONTEXT });
    const bot = await startLimpet({ platforms: [telegram], model, config: LOCAL });
    for (const [name, chars] of Object.entries({ MEMORY: 2200, USER: 1375 })) {
      const entries = Array.from(
        { length: Math.floor(chars / 55) },
        (_, index) => `- ${name[0]}${index + 10} ${prose(48)}\n`,
      );
      writeFileSync(join(bot.home.workspace, `${name}.md`), entries.join(""));
    }

    let turn = 0;
    model.respondWith((request) => {
      const purpose = purposeOf(request);
      // A summariser that takes all the length it is allowed.
      if (purpose === "summary") return prose(charsPerWord * Number(/at most (\d+) words/.exec(lastText(request))[1]));
      if (purpose !== "turn") return "Nothing to save.";
      if (request.messages.at(-1).role === "tool") return `${turn}: ${lastText(request).slice(0, 12)} ${sentence}`;
      if (!lastText(request).endsWith(`#${turn}`)) return "I have lost track.";
      if (turn % 2 === 1) return `${turn}: ${sentence.repeat(2)}`;
      return call("terminal", { command: `echo result-${turn}; seq ${turn % 20 === 0 ? 5000 : 10}` });
    });
    for (turn = 1; turn <= TURNS; turn++) {
      const { text } = await bot.ask(telegram, `${sentence}#${turn}`, /^(?!Working|Summarising)/);
      // The model has seen the message, and the result of its own call, as they were and not in a summary.
      expect(text).toMatch(RegExp(`^${turn}: ${turn % 2 === 0 ? `result-${turn}` : ""}`));
    }

    const calls = (purpose) => model.requests.filter((request) => purposeOf(request) === purpose).length;
    const largest = Math.max(...model.requests.map(countTokens));
    const remembered = model.requests[0].messages[0].content.match(/\b[MU]\d\d /g).length;
    const counts = ["turn", "summary", "flush", "review"].map((purpose) => `${calls(purpose)} ${purpose}`);
    console.log(
      `${language}: calls ${counts.join(", ")}; largest request ${largest}; ${remembered} of 65 entries shown`,
    );
    expect(model.refused).toEqual([]);
    expect(largest).toBeLessThan(CONTEXT * 0.9);
    expect(calls("turn")).toBe(TURNS * 1.5);
    expect(calls("summary")).toBeGreaterThan(0);
    expect(calls("summary")).toBeLessThanOrEqual(mostSummaries);
  },
);
