# The targets are described in docs/building.md.

VERSION := 0.1.0
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
# A number of inputs for each target. With a duration, Go 1.26 fails a run now and then at its end, with
# "context deadline exceeded" and no saved input (go.dev/issue/75804).
FUZZTIME ?= 10000x
export ASSENT_TOOLS ?= $(CURDIR)/build/tools

# One setting for everything but the window, so that builds and tests share Go's cache.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

LDFLAGS := -s -w -X assent/app.Version=$(VERSION)
TAGS := desktop,production,webkit2_41
CGO := CGO_ENABLED=1
ifeq ($(shell uname -s),Darwin)
CGO += CGO_LDFLAGS='-framework UniformTypeIdentifiers'
endif

WITH_TOOLS := PATH="$(ASSENT_TOOLS)/node/bin:$(ASSENT_TOOLS)/npm/node_modules/.bin:$(ASSENT_TOOLS)/python/bin:$(ASSENT_TOOLS)/lint/bin:$$PATH"
# Never from Go's cache of results: it cannot see that a built program has changed.
GO_TEST := $(WITH_TOOLS) go test -count=1
MODULES := frontend/node_modules/.package-lock.json
READER := ./mcphost/workspace/document/reader
PAGE := frontend/dist/index.html
# These kill processes, derive a backup's key, read the source or work through bulk. "make race" runs them too.
SLOW_UNDER_RACE := Kill|Interrupted|Backup|HasNoRoom|EveryRuleMeans|TestOnlyTheGate|TestATurnsFirstCall
# SQLite's translated C is slow under the detector, and keeps its data where that sees nothing. "make race" watches it too.
QUICK_RACE := -race -gcflags=modernc.org/sqlite/lib=-race=false
TYPES := frontend/src/backend/api.ts
PYTHON_FILES = $(shell git ls-files --cached --others --exclude-standard '*.py')

.PHONY: run build cli reader desktop types system tools test lint conformance replay test-live test-apps test-views test-directory test-install sturdy race fuzz bench package package-macos install uninstall clean
.NOTPARALLEL:
.DELETE_ON_ERROR:

run: build
	build/bin/assent

build: desktop cli

cli: reader
	go build -ldflags '$(LDFLAGS)' -o build/bin/ .

reader:
	go build -ldflags '$(LDFLAGS)' -o build/bin/assent-reader$(shell go env GOEXE) $(READER)

desktop: system reader $(PAGE)
	$(CGO) go build -tags $(TAGS) -ldflags '$(LDFLAGS)' -o build/bin/assent-desktop$(shell go env GOEXE) .

# For the window's tests only.
build/bin/automation.so: test/window/preload/automation.c
	mkdir -p $(@D)
	cc -shared -fPIC -o $@ $< $$(pkg-config --cflags --libs webkit2gtk-4.1)

build/bin/drag: test/window/drag/drag.c
	mkdir -p $(@D)
	cc -o $@ $< $$(pkg-config --cflags --libs gtk+-3.0)

system:
	@build/setup.sh desktop

tools:
	@build/setup.sh test

$(MODULES): frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

$(PAGE): $(MODULES) $(wildcard frontend/*.*) $(shell find frontend/src frontend/public)
	cd frontend && npm run --silent build

types:
	go run ./build/tsgen $(TYPES)

lint: tools $(PAGE)
	go run ./build/tsgen -check $(TYPES)
	$(WITH_TOOLS) $(CGO) golangci-lint run --allow-serial-runners
	cd frontend && npm run --silent lint && npm run --silent check
	@if [ -d "$(ASSENT_TOOLS)/python" ] && [ -n "$(PYTHON_FILES)" ]; then \
		export $(WITH_TOOLS); set -x; ruff check $(PYTHON_FILES) && mypy $(PYTHON_FILES); \
	fi

test: lint build build/bin/automation.so
	cd frontend && npm test --silent
	$(GO_TEST) -timeout 30m ./...
	$(CGO) $(GO_TEST) $(QUICK_RACE) -timeout 30m -skip '$(SLOW_UNDER_RACE)' ./test/invariants ./store ./mcphost/workspace/stage

conformance: tools cli
	$(GO_TEST) -v ./test/conformance

replay:
	test/replay/setup.sh
	$(GO_TEST) -v -timeout 60m -tags replay ./test/replay

test-apps: tools cli
	test/apps/setup.sh
	$(GO_TEST) -v -timeout 30m -tags apps ./test/apps -run TestRealApps -bench . -benchtime 40x

test-live: cli
	test/live/setup.sh
	$(GO_TEST) -v -timeout 60m -tags live ./test/live

test-directory: tools cli
	$(GO_TEST) -v -timeout 60m -tags packages ./test/directory

test-views: tools build build/bin/automation.so
	mkdir -p "$(ASSENT_TOOLS)/views"
	cp test/window/testdata/examples/package*.json "$(ASSENT_TOOLS)/views"
	npm ci --silent --no-audit --ignore-scripts --prefix "$(ASSENT_TOOLS)/views"
	$(GO_TEST) -v ./test/window -run PublishedViews -examples "$(ASSENT_TOOLS)/views/node_modules"

test-install: tools package build/bin/automation.so
	$(GO_TEST) -v -timeout 60m -tags install ./test/install

sturdy: tools build
	$(GO_TEST) -v -timeout 60m ./test/sturdy -kills 1000 -calls 10000

race: tools build
	$(CGO) $(GO_TEST) -race -timeout 60m ./app/... ./mcphost/... ./policy/... ./store/... ./test/invariants

# Go fuzzes one target at a time.
fuzz:
	@git grep --untracked -Eo '^func Fuzz\w+' '*_test.go' | while IFS=' :' read -r file _ name; do \
		echo "$$name in $${file%/*}"; \
		$(GO_TEST) -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) "./$${file%/*}" || exit; \
	done

bench: tools build
	$(GO_TEST) -p 1 -timeout 60m -run '^$$' -bench . -benchmem ./...

# Go links this into the Windows programs alone. Wails looks for the icon under the number 3.
rsrc_windows_amd64.syso: build/windows/winres.json build/appicon.png Makefile
	go run github.com/tc-hib/go-winres@v0.3.3 make --in $< --arch amd64 --product-version $(VERSION) --file-version $(VERSION)

package: build rsrc_windows_amd64.syso
	@build/setup.sh package
	GOOS=windows GOARCH=amd64 go build -ldflags '$(LDFLAGS)' -o build/bin/windows/assent.exe .
	GOOS=windows GOARCH=amd64 go build -ldflags '$(LDFLAGS)' -o build/bin/windows/assent-reader.exe $(READER)
	GOOS=windows GOARCH=amd64 go build -tags desktop,production -ldflags '$(LDFLAGS) -H windowsgui' -o build/bin/windows/assent-desktop.exe .
	build/package.sh deb $(VERSION)
	build/package.sh tarball $(VERSION)
	build/package.sh windows $(VERSION)

# Untested: this has never been run on a Mac.
package-macos: build
	build/package.sh macos $(VERSION)

install: build
	build/package.sh install "$(DESTDIR)$(PREFIX)" "$(PREFIX)"

uninstall:
	build/package.sh uninstall "$(DESTDIR)$(PREFIX)"

clean:
	rm -rf build/bin build/dist *.syso frontend/dist/*
