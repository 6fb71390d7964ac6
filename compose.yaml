# See docs/deployment.md. It reads POSTGRES_PASSWORD, STORE_SECRET and DOMAIN from .env.
name: idcurate

x-idcurate: &idcurate
  build: .
  image: idcurate
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://idcurate:${POSTGRES_PASSWORD:?}@postgres/idcurate
    REDIS_URL: redis://redis/0
    IDCURATE_STORE: s3://idcurate
    IDCURATE_URL: https://${DOMAIN:?}
    AWS_ENDPOINT_URL: http://store:8333
    AWS_ACCESS_KEY_ID: idcurate
    AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
    store: { condition: service_healthy }
  networks: [front, back]

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN:?} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    networks: [front]

  web:
    <<: *idcurate
    command: start --host 0.0.0.0 --no-workers
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/readyz')"]
      start_period: 60s

  worker:
    <<: *idcurate
    command: worker --queue intake --queue main

  trainer:
    <<: *idcurate
    command: worker --queue training

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c shared_buffers=1GB -c work_mem=32MB -c random_page_cost=1.1
    shm_size: 512mb
    environment:
      POSTGRES_USER: idcurate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username idcurate
      interval: 5s
    volumes: [database:/var/lib/postgresql/data]
    networks: [back]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    networks: [back]

  # Only its S3 port listens beyond the container: the others ask for no credentials.
  store:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: >-
      server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: idcurate
      AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?}
    healthcheck:
      test: >-
        echo s3.bucket.list | weed shell -master=127.0.0.1:9333 | grep -q idcurate
        || { echo s3.bucket.create -name idcurate | weed shell -master=127.0.0.1:9333; false; }
      interval: 10s
      retries: 12
    volumes: [files:/data]
    networks: [back]

networks:
  front:
  back: { internal: true }

volumes:
  certificates:
  database:
  files:
