GOLANGCI_LINT_VERSION := v2.15.0
MCP_SERVERS_VERSION := 2026.8.31
GITEA_VERSION := 1.25.5
GITHUB_DESCRIPTION_VERSION := 24.0.0

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/steward
GOLANGCI_LINT := $(CACHE)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
GITEA := $(CACHE)/gitea-$(GITEA_VERSION)/bin/gitea
GITHUB_DESCRIPTION := $(CACHE)/github-description-$(GITHUB_DESCRIPTION_VERSION)/api.github.com.json
MCP_SERVERS := $(CACHE)/mcp-servers-$(MCP_SERVERS_VERSION)/node_modules/.bin
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PACKAGES ?= ./...

# goolm picks mautrix's own encryption code over libolm.
GO_FLAGS := -tags goolm -trimpath

.PHONY: build lab try test test-forge test-mcp lint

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

# The tests against a real Gitea and GitHub's API description. Getting those takes micromamba and npm.
test-forge: lab $(GITEA) $(GITHUB_DESCRIPTION)
	GITEA=$(GITEA) GITHUB_DESCRIPTION=$(GITHUB_DESCRIPTION) bin/lab with-homeserver \
		go test -tags goolm,gitea -trimpath -count=1 -timeout 15m $(if $(RACE),-race) -run 'Gitea|GitHubDescription' $(PACKAGES)

# Runs npm's reference servers through the harness. It needs Node 20 or later.
test-mcp: $(MCP_SERVERS)/mcp-server-everything
	PATH="$(MCP_SERVERS):$$PATH" go test -tags goolm,npm -trimpath -count=1 $(if $(RACE),-race) -run NPM ./harness/mcp

$(MCP_SERVERS)/mcp-server-everything:
	npm install --prefix $(MCP_SERVERS:/node_modules/.bin=) --ignore-scripts --no-audit --no-fund \
		$(patsubst %,@modelcontextprotocol/server-%@$(MCP_SERVERS_VERSION),everything filesystem)

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run --allow-parallel-runners $(PACKAGES)
	go vet $(GO_FLAGS) $(PACKAGES)
	go vet -trimpath $(PACKAGES)

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(GITEA):
	micromamba create --yes --quiet --prefix $(CACHE)/gitea-$(GITEA_VERSION) --channel conda-forge gitea=$(GITEA_VERSION)

$(GITHUB_DESCRIPTION):
	mkdir -p $(@D)
	cd $(@D) && npm pack --loglevel error @octokit/openapi@$(GITHUB_DESCRIPTION_VERSION)
	cd $(@D) && tar -xzf *.tgz package/generated/$(@F) && mv package/generated/$(@F) . && rm -r package *.tgz
