# Paste this at https://api.slack.com/apps under Create New App, From a manifest.
display_information:
  name: Limpet
  description: A personal assistant
features:
  bot_user:
    display_name: Limpet
    always_online: false
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  # Slack reserves /status and /help: they are /limpet status and /limpet help.
  slash_commands:
    - command: /limpet
      description: Any command or skill, such as /limpet status
      usage_hint: "status | help | SKILL"
    - command: /new
      description: Start a new session
    - command: /stop
      description: Stop the current work
    - command: /retry
      description: Answer the last message again
    - command: /undo
      description: Take back the last exchange
    - command: /compact
      description: Summarise the session to make room
    - command: /model
      description: Show or change the model
      usage_hint: "[model]"
    - command: /usage
      description: Show tokens and cost
    - command: /memory
      description: Show what is remembered
    - command: /skills
      description: List the skills
    - command: /cron
      description: List scheduled jobs
    - command: /rate
      description: Rate the last answer
    - command: /continue
      description: Continue earlier work
    - command: /trust
      description: Mark this chat as private to its owners
    - command: /approve
      description: Allow the waiting action
    - command: /deny
      description: Refuse the waiting action
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - mpim:history
      - mpim:read
      - reactions:write
      - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
