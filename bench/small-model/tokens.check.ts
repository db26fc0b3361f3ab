// Limpet's estimate of a text's tokens, against the count of the server's own tokenizer.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { estimateText } from "../../src/models/tokens.ts";
import { SERVER } from "./server.ts";

const read = (path) => readFileSync(path, "utf8");
const samples = {
  English: read("LICENSE") + read("skills/research/SKILL.md"),
  code: read("src/agent/loop.ts"),
  JSON: JSON.stringify(JSON.parse(read("package.json"))),
  "JSON with hashes": read("package-lock.json").slice(-8000),
  Japanese:
    "明日の朝九時に歯医者へ電話するよう知らせてください。帰りに駅前のスーパーで牛乳と卵を買う予定です。" +
    "来週の会議の資料はまだ完成していないので、金曜日までに確認をお願いします。",
  Chinese: "请提醒我明天早上九点给牙医打电话。回家的路上我要去超市买牛奶和鸡蛋。下周会议的资料还没有准备好。",
  Russian: "Напомни мне завтра в девять утра позвонить врачу. По дороге домой я куплю молоко и яйца.",
  Hindi: "कल सुबह नौ बजे मुझे डॉक्टर को फ़ोन करने की याद दिलाना। घर लौटते समय मैं दूध और अंडे खरीदूँगा।",
};

// A tokenizer made for English spells other scripts byte by byte. For those, compaction goes by the provider's count.
const leastShare = (content) => (/[^\p{ASCII}]{2}/u.test(content) ? 0.6 : 0.95);

test.for(Object.entries(samples))("the estimate for %s is not far too low", async ([name, content]) => {
  const reply = await fetch(`${SERVER}/tokenize`, { method: "POST", body: JSON.stringify({ content }) });
  const [counted, estimated] = [(await reply.json()).tokens.length, estimateText(content)];
  console.log(`${name}: ${counted} counted, ${estimated} estimated (${(estimated / counted).toFixed(2)})`);
  expect(estimated / counted).toBeGreaterThan(leastShare(content));
});
