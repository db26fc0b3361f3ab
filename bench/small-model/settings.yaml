# For `npm run eval -- --config`: keeps a small model on a CPU short and repeatable.
model: { context_length: 8192, max_output_tokens: 200, extra_body: { temperature: 0 } }
limits: { steps_per_turn: 5 }
terminal: { network: false }
