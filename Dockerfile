# Any Debian image with Node 20.19+ or 22.12+, its headers, npm and a user named node.
ARG BASE=docker.io/library/node:22-bookworm-slim

FROM ${BASE} AS build
# For SQLite, where no ready-made build of it can be downloaded.
RUN apt-get update && apt-get install -y --no-install-recommends g++ make python3
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts \
 && npm_config_nodedir="$(dirname "$(dirname "$(command -v node)")")" npm rebuild better-sqlite3
COPY . .
RUN npm run build \
 && mkdir /limpet \
 && tar -xzf "$(npm pack --silent --ignore-scripts)" -C /limpet --strip-components=1 \
 && npm prune --omit=dev --ignore-scripts \
 && rm -rf node_modules/better-sqlite3/deps node_modules/better-sqlite3/build/Release/obj* \
 && mv node_modules /limpet/

FROM ${BASE}
# tini reaps what commands leave behind. bubblewrap confines them, where the engine lets it: see docs/running.md.
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client tini \
    python3 python3-pip python3-venv \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data \
 && ln -s /opt/limpet/dist/limpet.js /usr/local/bin/limpet
COPY --from=build /limpet /opt/limpet
ENV LIMPET_HOME=/data LIMPET_IN_IMAGE=1
USER node
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=60s --timeout=20s --start-period=30s CMD ["limpet", "health"]
ENTRYPOINT ["tini", "--", "limpet"]
CMD ["gateway"]
