GOLANGCI_LINT_VERSION := v2.15.0

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/steward
GOLANGCI_LINT := $(CACHE)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PACKAGES ?= ./...

# goolm picks mautrix's own encryption code over libolm.
GO_FLAGS := -tags goolm -trimpath

.PHONY: build lab try test lint

build:
	@echo 'Building bin/steward. The first build takes a few minutes.' >&2
	@go build $(GO_FLAGS) -ldflags '-s -w -X main.version=$(VERSION)' -o bin/steward ./cmd/steward

lab:
	@go build $(GO_FLAGS) -o bin/lab ./cmd/lab

try: build lab
	@bin/lab try bin/steward

# RACE=1 adds the race detector. HOMESERVER_URL names a running server to use in place of a new one.
test: lab
	bin/lab with-homeserver go test $(GO_FLAGS) -count=1 -timeout 15m $(if $(RACE),-race) $(PACKAGES)

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run --allow-parallel-runners $(PACKAGES)
	go vet $(GO_FLAGS) $(PACKAGES)
	go vet -trimpath $(PACKAGES)

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
