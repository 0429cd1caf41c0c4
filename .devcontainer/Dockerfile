FROM python:3.11-bookworm

# .ci/setup takes code-server and Node from conda-forge.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba
