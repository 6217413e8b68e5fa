# Passline for a team, on one machine. docs/deploying.md lists what to put in .env, beside this file.
name: passline

x-service: &service
  init: true
  restart: unless-stopped

x-passline: &passline
  <<: *service
  build: ..

x-store: &store
  PASSLINE_STORE: s3://passline/store
  AWS_ENDPOINT_URL_S3: http://minio:9000
  AWS_ACCESS_KEY_ID: passline
  AWS_SECRET_ACCESS_KEY: ${MINIO_PASSWORD:?}
  AWS_DEFAULT_REGION: us-east-1
  PASSLINE_VIEW_URL: ${VIEW_URL:-http://localhost:4300}

x-patient: &patient
  interval: 10s
  timeout: 10s
  start_period: 5m

services:
  postgres:
    <<: *service
    image: postgres:18
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      POSTGRES_DB: prefect
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      <<: *patient
      # Over TCP, because the image first runs a server for its own set-up, on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, prefect]

  minio:
    <<: *service
    build: {context: ., dockerfile: minio.Dockerfile}
    # On a single drive, a folder is a bucket.
    command: [sh, -c, "mkdir -p /data/passline && exec minio server /data --address 0.0.0.0:9000"]
    environment:
      MINIO_ROOT_USER: passline
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
      MINIO_CALLHOME_ENABLE: "off"
    ports: ["127.0.0.1:9000:9000"]
    volumes: [minio:/data]
    healthcheck:
      <<: *patient
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9000/minio/health/cluster')"]

  prefect:
    <<: *passline
    command: [prefect, server, start, --host, 0.0.0.0, --port, "4200", --analytics-off]
    environment:
      PREFECT_HOME: /home/passline/prefect
      PREFECT_SERVER_API_AUTH_STRING: passline:${PREFECT_PASSWORD:?}
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: ${POSTGRES_PASSWORD:?}
      # Leases in memory, the default, leave a deployment's slot taken after a restart.
      PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE: prefect.server.concurrency.lease_storage.filesystem
    ports: ["127.0.0.1:4200:4200"]
    volumes: [prefect:/home/passline]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patient
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/ready')"]

  worker:
    <<: *passline
    command: [passline, up]
    working_dir: /project
    environment:
      <<: *store
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: passline:${PREFECT_PASSWORD:?}
    env_file:
      - {path: worker.env, required: false}
    volumes: ["${PROJECT_FOLDER:?}:/project:ro"]
    # `up` gives its worker 30 seconds to stop.
    stop_grace_period: 45s
    depends_on:
      prefect: {condition: service_healthy}
      minio: {condition: service_healthy}

  workbench:
    <<: *passline
    command: [passline, view, --host, 0.0.0.0, --port, "4300", --no-browser]
    environment:
      <<: *store
      PASSLINE_VIEW_TOKEN: ${VIEW_TOKEN:?}
    ports: ["127.0.0.1:4300:4300"]
    depends_on:
      minio: {condition: service_healthy}
    healthcheck:
      <<: *patient
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4300/health')"]

volumes:
  postgres:
  minio:
  prefect:
