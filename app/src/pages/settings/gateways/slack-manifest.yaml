display_information:
  name: Cothread
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Cothread
    always_online: true
  slash_commands:
    - { command: /new, description: Start a new conversation }
    - { command: /end, description: End this conversation }
    - { command: /link, description: Link your account, usage_hint: CODE }
    - { command: /cothread, description: Other commands, usage_hint: help or unlink }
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
      - im:read
      - mpim:history
      - mpim:read
      - users:read
settings:
  event_subscriptions:
    bot_events: [app_mention, message.channels, message.groups, message.im, message.mpim]
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
