# A thin front for CMake. docs/architecture.md describes each target.
PREFIX ?= /usr/local
VENV ?= .venv
FUZZ_SECONDS ?= 600
SF110_LABELS ?= ../shared/testability
SF110 ?= $(SF110_LABELS)/sources
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: all demo test check lint format fuzz bench census accuracy models regressions models-testability install deb clean setup-build setup-test setup-bench

all: build/build.ninja
	@cmake --build build

build/build.ninja:
	cmake --preset release

build/%/build.ninja:
	cmake --preset $*

setup-build:
	@scripts/install-packages build

setup-test: setup-build
	@scripts/install-packages test
	@$(MAKE) --no-print-directory $(VENV)/test.stamp $(VENV)/python-packages
	@scripts/install-newer-python $(VENV)/newer-python

setup-bench: setup-test
	@scripts/install-packages bench
	@$(MAKE) --no-print-directory $(VENV)/bench.stamp

$(VENV)/test.stamp: tests/requirements.txt
$(VENV)/bench.stamp: bench/requirements.txt
$(VENV)/%.stamp:
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $^
	touch $@

$(VENV)/python-packages: tests/python-packages.txt | $(VENV)/test.stamp
	$(VENV)/bin/python -m venv --clear --without-pip $@
	$(VENV)/bin/pip --python $@/bin/python install --quiet --disable-pip-version-check --no-compile -r $<
	touch $@

demo: setup-build
	@$(MAKE) --no-print-directory all
	@rm -rf build/demo && cp -R examples/triangle build/demo
	cd build/demo && ../faultline run

test: setup-test
	@$(MAKE) --no-print-directory lint check

# GLib's own allocator would hide errors from ASan, and its complaints would pass unseen.
check fuzz: export G_SLICE = always-malloc
check fuzz: export G_DEBUG = fatal-warnings

check: build/sanitize/build.ninja
	cmake --build build/sanitize
	ctest --test-dir build/sanitize --output-on-failure --no-tests=error --parallel $(shell nproc)
	FAULTLINE=$(abspath build/sanitize/faultline) $(VENV)/bin/pytest --numprocesses $(shell nproc) --dist worksteal tests/e2e

lint: build/sanitize/build.ninja
	@cmake --build build/sanitize --target build.ninja >/dev/null
	scripts/lint $(FILES)

format:
	scripts/lint --fix $(FILES)

fuzz: build/fuzz/build.ninja
	scripts/fuzz $(FUZZ_SECONDS) $(ONLY)

bench: setup-bench
	@$(MAKE) --no-print-directory all
	$(VENV)/bin/python bench/run.py $(ONLY)

census: setup-bench
	@$(MAKE) --no-print-directory all
	PYTHONPATH=bench $(VENV)/bin/python -m census $(ONLY)

regressions: setup-bench
	@$(MAKE) --no-print-directory all
	PYTHONPATH=bench $(VENV)/bin/python -m regressions build/regressions $(ONLY)

# SF110 holds a folder of sources for each project. docs/testability.md describes the data.
models-testability: all
	@test -d $(SF110) || { echo "$(SF110) is absent; give the sources as SF110=FOLDER" >&2; exit 2; }
	build/faultline train --labels $(SF110_LABELS)/labels.csv $(SF110)/*/ --folds $(SF110_LABELS)/folds.csv -o models/testability.model

# Both fetch the projects of bench/real_bugs/projects.toml, and keep their runs in $(CASES) for the next call.
CASES ?= build/real-bugs
REAL_BUGS = PYTHONPATH=bench $(VENV)/bin/python -m real_bugs $(CASES)

accuracy: setup-bench
	@$(MAKE) --no-print-directory all
	$(REAL_BUGS) record --use test $(ONLY)
	$(REAL_BUGS) score

# The testability model is trained too, where its sources are at hand.
models: setup-bench
	@$(MAKE) --no-print-directory all
	$(REAL_BUGS) record --use train --most 1000 $(ONLY)
	$(REAL_BUGS) seed --use train --most 9 md4c libvterm geojson hyperframe unidiff
	build/faultline train-ranker --refine $(foreach language,python java c,--real $(CASES)/train/$(language)) \
		$(CASES)/seeded-train/* --folds 5 -o models/ranking.model
	@test ! -d $(SF110) || $(MAKE) --no-print-directory models-testability

install: all
	cmake --install build --prefix $(PREFIX)

deb: all
	@scripts/install-packages package
	cd build && cpack

clean:
	rm -rf build
