# Limpet's settings. Every key is optional, and docs/settings.md lists them all.
# Secrets belong in .env beside this file; ${NAME} reads one.

# timezone: Europe/Berlin           # default: the system's
# language: ja                      # en, ja or zh; default: that of each reader's app

# model:
#   provider: openrouter            # or openai, anthropic, gemini, qwen, deepseek, ollama, custom, ...
#   default: deepseek/deepseek-v4.1-flash

# A channel is on when its token is in .env. `limpet pair` adds you as its owner.
# channels:
#   telegram:
#     owners: [123456789]

limits:
  usd_per_day: 10 # model calls stop for the day at either cap
  tokens_per_day: 20000000

terminal:
  backend: sandbox # or local, docker, ssh, singularity, daytona, modal
  # credentials: { GH_TOKEN: [github.com, api.github.com] } # keys that commands use unseen
  env: [] # the only secrets that commands can see
  mounts: [] # more folders for commands and file tools
