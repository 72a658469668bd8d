# SITE=tutor.example.org DATABASE_PASSWORD=lettersanddigits docker compose -f deploy/compose.yaml up
name: tutorloop

x-tutorloop: &tutorloop
  build: ..
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  volumes: [data:/data]
  depends_on:
    database: { condition: service_healthy }
  environment:
    TUTORLOOP_PUBLIC_URL: https://${SITE:?the name that the class will use}
    TUTORLOOP_DATABASE_URL: postgresql://tutorloop:${DATABASE_PASSWORD:?}@database/tutorloop
    TUTORLOOP_PROXIES: "*" # only the proxy's ports are published
    TUTORLOOP_JOBS: "false"

services:
  web:
    <<: *tutorloop
  jobs:
    <<: *tutorloop
    command: [work]
    healthcheck: { disable: true }
    depends_on:
      web: { condition: service_healthy }
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tutorloop
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 5s
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${SITE}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

volumes:
  data:
  database:
  certificates:
