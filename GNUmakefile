# Each build gets a version of its own, since a lock file ties a version to one
# checksum. A pre-release suffix would not do: init never picks one unasked.
VERSION := 0.1.$(shell date +%s)
MIRROR := $(HOME)/.terraform.d/plugins
# Narrows `make dist`, as in PLATFORMS=linux_amd64,darwin_arm64.
PLATFORMS :=
PACKAGES := ./...
TESTFLAGS :=
BENCH := .
# How long `make soak` runs each model, and from which seed.
STEPS := 300
SEED := $(shell date +%s)

# Everything is compiled as a release is, so that the targets share one build
# cache, whichever directory they run in. The race detector needs cgo.
export GOFLAGS := -trimpath $(shell go env GOFLAGS)
export CGO_ENABLED ?= $(if $(filter -race,$(TESTFLAGS)),1,0)

BINARY := .build/terraform-provider-gitops
# $(WITH) PROGRAM... -- COMMAND installs the programs that PATH lacks.
WITH := go run ./internal/tools/with
ACCEPTANCE := terraform tofu gitea sshd ssh-keygen gpg kube-apiserver kubectl etcd kustomize helm flux argocd goreleaser conftest jq
# The generator of the guard's corpus is a Python script.
CORPUS := $(if $(GITOPS_SECRET_CORPUS),python3)
# GitHub's descriptions of its APIs, to which the tests hold their fake.
OPENAPI := .build/npm/@octokit/openapi@24.0.0
GRAPHQL := .build/npm/@octokit/graphql-schema@16.0.0
# Many tests wait for a server, so more of them run at once than there are cores.
# `make lint` does the vetting.
GOTEST := go test -vet=off -p 4 -parallel 8 -timeout 45m
TFPLUGINDOCS := go -C internal/tools/docs tool tfplugindocs
DOCSFLAGS := --provider-dir ../../.. --provider-name gitops

.PHONY: build install demo test testacc soak lint fmt generate bench dist

build:
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o $(BINARY) .

install: build
	@sh internal/tools/install.sh $(BINARY) '$(VERSION)' '$(MIRROR)'

demo: build
	@$(WITH) cli -- sh examples/demo/run.sh $(BINARY)

test:
	$(WITH) cli $(CORPUS) -- $(GOTEST) $(TESTFLAGS) $(PACKAGES)

testacc: $(OPENAPI)/package $(GRAPHQL)/package
	GITOPS_TESTACC=1 \
	GITOPS_GITHUB_OPENAPI='$(CURDIR)/$(OPENAPI)/package/generated/api.github.com.json' \
	GITOPS_GITHUB_GRAPHQL='$(CURDIR)/$(GRAPHQL)/package/schema.graphql' \
	$(WITH) $(ACCEPTANCE) $(CORPUS) -- $(GOTEST) $(TESTFLAGS) $(PACKAGES)

# One package at a time, as some of these tests fill the machine by themselves.
soak: GOTEST += -p 1 -timeout 180m
soak: export GITOPS_TEST_SOAK := 1
soak: export GITOPS_MODEL_STEPS := $(STEPS)
soak: export GITOPS_MODEL_SEED := $(SEED)
soak: testacc

# Only these two files are unpacked: the rest is hundreds of megabytes.
$(OPENAPI)/package: FILE := generated/api.github.com.json
$(GRAPHQL)/package: FILE := schema.graphql
.build/npm/%/package:
	rm -rf $(@D) && mkdir -p $(@D)
	$(WITH) npm -- npm pack --silent --pack-destination $(@D) $*
	tar -xzf $(@D)/*.tgz -C $(@D) package/$(FILE)

lint:
	go mod tidy -diff
	go -C internal/tools/docs mod tidy -diff
	$(WITH) golangci-lint -- golangci-lint run
	$(WITH) actionlint -- actionlint .github/workflows/*.yml
	$(WITH) terraform -- terraform fmt -check -recursive examples

fmt:
	go fmt ./...
	$(WITH) terraform -- terraform fmt -recursive examples

# An empty CLI configuration keeps a developer's overrides and mirrors out.
generate: export TF_CLI_CONFIG_FILE := /dev/null
generate: export CHECKPOINT_DISABLE := 1
generate:
	$(WITH) terraform -- $(TFPLUGINDOCS) generate $(DOCSFLAGS)
	$(WITH) terraform -- $(TFPLUGINDOCS) validate $(DOCSFLAGS)

bench:
	$(WITH) cli -- go test -run '^$$' -bench '$(BENCH)' -timeout 120m $(TESTFLAGS) $(PACKAGES)

# goreleaser has no flag or template that narrows a release's targets.
dist:
	sed '$(if $(PLATFORMS),s/targets: .*/targets: [$(PLATFORMS)]/)' .goreleaser.yml | \
		VERSION='$(VERSION)' $(WITH) goreleaser -- goreleaser release --config - --snapshot --clean --skip=sign
	cp terraform-registry-manifest.json dist/terraform-provider-gitops_$(VERSION)_manifest.json
