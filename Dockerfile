# One image for Prefect's server, a worker and the workbench. See docs/deploying.md.
FROM python:3.11-slim
RUN --mount=type=bind,target=/source,rw \
    pip install --no-cache-dir --constraint /source/constraints.txt /source
RUN useradd --create-home --uid 1000 passline
USER 1000
# Prefect copies its UI before it serves it, by default to a folder that only root can write.
ENV PYTHONUNBUFFERED=1 DO_NOT_TRACK=1 PREFECT_SERVER_UI_STATIC_DIRECTORY=/tmp/prefect-ui
WORKDIR /project
CMD ["passline", "up"]
