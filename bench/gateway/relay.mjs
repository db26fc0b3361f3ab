// The floor: Telegram to the model and back, with nothing stored, checked or formatted.
const { BOT_URL, MODEL_URL, MODEL_KEY } = process.env;
const headers = { "content-type": "application/json", authorization: `Bearer ${MODEL_KEY}` };
const post = (url, body) => fetch(url, { method: "POST", headers, body: JSON.stringify(body) });

async function answer({ chat, text }) {
  const messages = [{ role: "user", content: text }];
  const response = await post(`${MODEL_URL}/chat/completions`, { model: "test-model", stream: true, messages });
  const events = (await response.text()).match(/(?<=^data: )\{.*/gm).map((line) => JSON.parse(line));
  const reply = events.map(({ choices }) => choices[0]?.delta.content ?? "").join("");
  await (await post(`${BOT_URL}/sendMessage`, { chat_id: chat.id, text: reply })).json();
}

for (let offset = 0; ; ) {
  const { result } = await (await post(`${BOT_URL}/getUpdates`, { offset, timeout: 30 })).json();
  for (const { update_id, message } of result) {
    offset = update_id + 1;
    answer(message);
  }
}
