# One image for the daemon, the UI and `serve`. docs/deploying.md says how to build it.
FROM python:3.11-slim-bookworm

# The address of PyTorch's index of CPU wheels. The default index has CUDA builds, which add gigabytes.
ARG TORCH_INDEX

WORKDIR /app
COPY requirements.lock ./
RUN pip install --no-cache-dir --no-deps --index-url "${TORCH_INDEX:?}" --constraint requirements.lock torch
COPY . ./
RUN pip install --no-cache-dir --constraint requirements.lock . \
    && python -c "import torch; assert torch.version.cuda is None, 'TORCH_INDEX gave a CUDA build'" \
    && useradd --create-home --uid 1000 linernotes \
    && install --directory --owner linernotes /data

# Numba cannot keep its cache beside the installed code, which only root may write.
ENV LINERNOTES_HOME=/data/home DAGSTER_HOME=/data/home/dagster LINERNOTES_CACHE=/data/cache \
    HF_HOME=/data/cache/huggingface NUMBA_CACHE_DIR=/data/cache/numba
USER 1000
WORKDIR /data
VOLUME /data
CMD ["linernotes", "--help"]
