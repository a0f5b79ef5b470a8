FROM rust:1.95.0-slim-bookworm AS build
WORKDIR /src
COPY . .
# Linked statically, so that it runs on any Linux.
RUN cargo rustc --release --locked --bin kcheck -- -C target-feature=+crt-static

FROM alpine:3.22
# A mounted or cloned repository belongs to another user than the container's.
RUN apk add --no-cache git curl helm openssh-client && git config --system --add safe.directory '*'
COPY --from=build /src/target/release/kcheck /usr/local/bin/kcheck
COPY LICENSE /usr/share/licenses/kcheck/LICENSE
# No ENTRYPOINT, so that a GitLab job can start its shell.
CMD ["kcheck", "--help"]
