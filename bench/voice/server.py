"""Serves whisper-base as an OpenAI-compatible transcription endpoint on a free loopback port, which it prints."""

import io
import json
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import soundfile
import soxr
from transformers import WhisperForConditionalGeneration, WhisperProcessor

REPO = "openai/whisper-base"
RATE_HZ = 16_000
processor = WhisperProcessor.from_pretrained(REPO)
model = WhisperForConditionalGeneration.from_pretrained(REPO)


def transcribe(audio: bytes) -> str:
    samples, rate = soundfile.read(io.BytesIO(audio))
    features = processor(soxr.resample(samples, rate, RATE_HZ), sampling_rate=RATE_HZ, return_tensors="pt").input_features
    return processor.batch_decode(model.generate(features), skip_special_tokens=True)[0]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        head = f"content-type: {self.headers['content-type']}\r\n\r\n".encode()
        form = message_from_bytes(head + self.rfile.read(int(self.headers["content-length"])))
        file = next(part for part in form.walk() if part.get_filename())
        text = transcribe(file.get_payload(decode=True))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"text": text}).encode())

    def log_message(self, *_: object) -> None:
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
