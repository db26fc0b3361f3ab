# docker compose run --rm limpet setup
# docker compose up -d
services:
  limpet:
    build: .
    restart: unless-stopped
    # The line above brings Limpet back, so /restart may end it.
    environment: [LIMPET_SUPERVISED=1]
    volumes:
      - home:/data
    read_only: true
    tmpfs:
      - /tmp:exec,mode=1777
      - /home/node:exec,mode=1777
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # As it stands, Limpet asks before each command. These three lines let it confine commands itself and ask no more,
      # but take away the engine's own filters. Read "Commands in a container" in docs/running.md first.
      # - seccomp=unconfined
      # - apparmor=unconfined
      # - systempaths=unconfined
    # For the dashboard, also: docker compose exec limpet limpet config set dashboard.host 0.0.0.0
    # ports: ["127.0.0.1:7421:7421"]

volumes:
  home:
