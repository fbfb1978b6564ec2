# One image holds the three programs and nothing else. Its default command is the worker.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH GOFLAGS=-trimpath make build && mkdir /state

FROM scratch
COPY --from=build /src/bin/ /usr/local/bin/
COPY --from=build --chown=65532:65532 /state /var/lib/mehler
ENV PATH=/usr/local/bin
ENV MEHLER_CREDENTIALS=/etc/mehler/credentials.pem
ENV MEHLER_STATE_DIR=/var/lib/mehler
USER 65532:65532
CMD ["mehler-worker"]
