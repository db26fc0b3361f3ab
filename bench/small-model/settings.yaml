# For `npm run eval -- --config`: keeps a small model on a CPU short and repeatable.
# Ollama's usual penalty for repeats would keep it from copying a command or a path.
model: { context_length: 8192, max_output_tokens: 200, extra_body: { temperature: 0, repeat_penalty: 1 } }
limits: { steps_per_turn: 5 }
terminal: { network: false }
