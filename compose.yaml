# A web server and two workers, on PostgreSQL and Redis. See docs/deployment.md.
x-annexa: &annexa
  build: .
  init: true
  restart: unless-stopped
  environment:
    ANNEXA_URL: ${ANNEXA_URL:-http://127.0.0.1:8000}
    DATABASE_URL: postgres://annexa:${POSTGRES_PASSWORD:?choose a password of letters and digits}@database/annexa
    REDIS_URL: redis://queue/0
  volumes:
    - files:/data
  depends_on:
    database: { condition: service_healthy }
    queue: { condition: service_started }

services:
  web:
    <<: *annexa
    command: serve --host 0.0.0.0 --no-workers
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *annexa
    command: worker
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: annexa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username annexa
      interval: 3s
      retries: 20

  queue:
    image: redis:7
    restart: unless-stopped

volumes:
  files:
  database:
