# MinIO has withdrawn its image from Docker Hub. This is conda-forge's build, which the tests run too.
FROM condaforge/miniforge3 AS conda
RUN conda create --yes --prefix /opt/minio --override-channels --channel conda-forge minio-server

FROM python:3.11-slim
COPY --from=conda /opt/minio/bin/minio /usr/local/bin/minio
RUN useradd --create-home --uid 1000 minio && install --directory --owner minio /data
USER 1000
