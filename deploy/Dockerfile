# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim

# The default is the CPU build of PyTorch. For CUDA, name the index of that build.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.13.0

COPY . /source
RUN pip install --no-cache-dir "/source[scale]" && rm -r /source \
    && useradd --create-home tagshelf && install -d -o tagshelf /data

USER tagshelf
ENV TAGSHELF_HOME=/data HF_HOME=/data/encoders TAGSHELF_LOG_FORMAT=json
VOLUME /data
EXPOSE 8000
CMD ["tagshelf", "serve", "--host", "0.0.0.0"]
