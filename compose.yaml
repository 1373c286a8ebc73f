# The daemon, the UI and `serve`, over one home. docs/deploying.md says how to start them.
name: linernotes

x-container: &container
  build:
    context: .
    args:
      TORCH_INDEX: ${TORCH_INDEX:?Set it to the address of the index of CPU wheels of PyTorch}
  init: true
  volumes: ["data:/data"]

x-server: &server
  <<: *container
  restart: unless-stopped
  env_file: [{path: .env, required: false}]  # the services' secrets
  depends_on:
    prepare: {condition: service_completed_successfully}

services:
  # Creates or migrates the home and Dagster's history, before the others open them all at once.
  prepare:
    <<: *container
    command: [linernotes, status]

  daemon:
    <<: *server
    command: [dagster-daemon, run, --workspace, /app/pipelines/dagster_instance/workspace.yaml]
    healthcheck:
      test: [CMD, dagster-daemon, liveness-check]
      interval: 2m
      start_period: 2m

  # The UI has no login, so its port must stay on loopback.
  ui:
    <<: *server
    command: [dagster-webserver, --workspace, /app/pipelines/dagster_instance/workspace.yaml, --host, 0.0.0.0, --port, "3000"]
    ports: ["127.0.0.1:3000:3000"]

  serve:
    <<: *server
    command: [linernotes, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    environment:
      LINERNOTES_SERVE_TOKEN: ${LINERNOTES_SERVE_TOKEN:?Set it to a long random text}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client, os, sys;
          server = http.client.HTTPConnection("127.0.0.1", 8000);
          server.request("GET", "/health", headers={"Authorization": "Bearer " + os.environ["LINERNOTES_SERVE_TOKEN"]});
          sys.exit(server.getresponse().status != 200)
      start_period: 1m

volumes:
  data:
