// A spoken note goes through Telegram's protocol, the built gateway and a real Whisper, and reaches the chat model.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { lastText, startLimpet } from "../../test/support/limpet.ts";
import { startTelegram } from "../../test/support/platforms/telegram.ts";

const SENTENCE = "Remind me to call the dentist tomorrow morning.";

/** Opus in Ogg, as in Telegram's voice notes. */
function speak(text) {
  const wave = execFileSync("espeak-ng", ["-v", "en-us", "-s", "150", "--stdout", text]);
  return execFileSync("opusenc", ["--quiet", "--ignorelength", "--bitrate", "32", "-", "-"], { input: wave });
}

async function startWhisper() {
  const server = spawn(process.env.PYTHON ?? "python3", ["bench/voice/server.py"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill());
  const [port] = await Promise.race([once(server.stdout, "data"), once(server, "exit").then(() => [])]);
  if (!port) throw new Error("The Whisper server did not start. See docs/models.md for what it needs.");
  return { provider: "custom", base_url: `http://127.0.0.1:${Number(port)}/v1`, model: "whisper-base" };
}

test("the model reads what was said", async () => {
  const telegram = await startTelegram();
  const config = { auxiliary: { transcription: await startWhisper() }, terminal: { network: false } };
  const bot = await startLimpet({ platforms: [telegram], script: ["Heard."], config });
  const note = { name: "voice.oga", mime: "audio/ogg", data: speak(SENTENCE) };
  await bot.ask(telegram, { files: [note] }, "Heard.");
  const read = lastText(bot.model.requests[0]);
  console.log(`Said, in ${note.data.length} bytes: ${SENTENCE}\nThe model read:\n${read}`);
  expect(read.toLowerCase()).toContain(SENTENCE.toLowerCase().slice(0, -1));
});
