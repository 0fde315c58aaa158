# PostgreSQL, Redis, a web server and workers on one machine. See docs/deployment.md.
name: tagshelf

x-tagshelf: &tagshelf
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  environment:
    TAGSHELF_URL: ${TAGSHELF_URL:-http://127.0.0.1:8000}
    TAGSHELF_SECRET_KEY: ${TAGSHELF_SECRET_KEY:?set it to 50 or more random characters}
    DATABASE_URL: postgres://tagshelf:${POSTGRES_PASSWORD}@postgres/tagshelf
    CELERY_BROKER_URL: redis://redis
  env_file: [.env]
  volumes: [data:/data]

x-worker: &worker
  <<: *tagshelf
  depends_on:
    web: { condition: service_healthy }

services:
  web:
    <<: *tagshelf
    command: tagshelf serve --host 0.0.0.0 --web-processes 2 --no-workers
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
  quick:
    <<: *worker
    command: tagshelf worker --queues quick
  predict:
    <<: *worker
    command: tagshelf worker --queues predict
  default:
    <<: *worker
    command: tagshelf worker --queues default
  training:
    <<: *worker
    command: tagshelf worker --queues training
  webhooks:
    <<: *worker
    command: tagshelf worker --queues webhooks
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tagshelf
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tagshelf]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  postgres:
