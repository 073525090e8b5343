# From the repository's root:
#   docker build -f deploy/Dockerfile --target cpu -t pairgrid:cpu .
#   docker build -f deploy/Dockerfile --target cuda --build-arg PIP_PACKAGES=torch -t pairgrid:cuda .
ARG NODE_IMAGE=node:22-bookworm-slim
ARG CPU_IMAGE=debian:bookworm-slim
# PyTorch's and JAX's wheels bring their own CUDA libraries. For code that does not, name a -runtime- or -devel- image.
ARG CUDA_IMAGE=nvidia/cuda:12.8.1-base-ubuntu24.04

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY .npmrc package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run prepare \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
 && mkdir /opt/pairgrid \
 && mv LICENSE package.json study.schema.json dist node_modules /opt/pairgrid/

FROM ${CUDA_IMAGE} AS cuda
ARG PIP_PACKAGES=""
COPY deploy/image.sh /tmp/image.sh
RUN sh /tmp/image.sh && rm /tmp/image.sh
COPY --from=build /usr/local /usr/local
COPY --from=build /opt/pairgrid /opt/pairgrid
ENV PATH=/opt/venv/bin:$PATH VIRTUAL_ENV=/opt/venv PAIRGRID_HOME=/var/lib/pairgrid PAIRGRID_DISCOVERY=off
USER 10001:10001
WORKDIR /home/pairgrid
EXPOSE 7420
# tini reaps what shards leave behind, and passes SIGTERM to pairgrid alone.
ENTRYPOINT ["tini", "--", "pairgrid"]
CMD ["agent"]

# Last, so that it is the default.
FROM ${CPU_IMAGE} AS cpu
ARG PIP_PACKAGES=""
COPY deploy/image.sh /tmp/image.sh
RUN sh /tmp/image.sh && rm /tmp/image.sh
COPY --from=build /usr/local /usr/local
COPY --from=build /opt/pairgrid /opt/pairgrid
ENV PATH=/opt/venv/bin:$PATH VIRTUAL_ENV=/opt/venv PAIRGRID_HOME=/var/lib/pairgrid PAIRGRID_DISCOVERY=off
USER 10001:10001
WORKDIR /home/pairgrid
EXPOSE 7420
ENTRYPOINT ["tini", "--", "pairgrid"]
CMD ["agent"]
