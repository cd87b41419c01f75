# Every target does its own set-up. PYTHON=/path/to/python uses an environment that you have.
# Paths here are relative or quoted, so the checkout's may hold spaces.

BUILD_PACKAGES := build-essential cmake ninja-build pkg-config \
	libdlpack-dev libffi-dev libjansson-dev libxxhash-dev uthash-dev
TEST_PACKAGES := abigail-tools libcriterion-dev liblua5.4-dev libtcc-dev lua5.4 valgrind
LINT_PACKAGES := clang-format clang-tidy git
FUZZ_PACKAGES := clang libclang-rt-dev
AARCH64_PACKAGES := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

# The pairs of `make matrix`, each as CPython-PyTorch. A patch release is named where it has a
# fault that later ones lack.
MATRIX := 3.11-2.11 3.11-2.16 3.12.3-2.14 3.12-2.16 3.13.5-2.14 3.14.0-2.14 3.14-2.11 3.14-2.16
FUZZ_SECONDS := 20
STRESS_MUTATIONS := 1000000
STRESS_TESTS := $(addprefix tests/python/,cpython direct jit reports test_fake_mode.py \
	dynamo/test_clauses.py dynamo/test_rare_guards.py sharing/test_sharing_values.py \
	$(patsubst %,replicate/test_replicate_%.py,arguments structure tensors))
# Direct calls while entries, models and threads come and go, and a slice of the scenarios.
SANITIZED_TESTS := tests/python/direct tests/python/dynamo/test_mutations.py \
	-k "survives or removed or died or free or threads or stress or (verdicts and direct)"

ifndef PYTHON
PYTHON := $(CURDIR)/.venv/bin/python
SET_UP_ENVIRONMENT := scripts/make-environment.sh .venv
endif
WITH_PACKAGE := PYTHONPATH="$(CURDIR)/python:$(CURDIR)/bench" "$(PYTHON)"
PYTHON_OPTIONS := -DGUARDKIT_PYTHON=ON -DPython_EXECUTABLE="$$(command -v "$(PYTHON)")"
ABI_OPTIONS := -DGUARDKIT_SHARED_LIBRARY=ON -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Debug \
	-DCMAKE_C_FLAGS=-fno-eliminate-unused-debug-types
PYTHON_TAG = $(shell "$(PYTHON)" -c 'import sys; print(sys.implementation.cache_tag)')

# Older sanitizers crash at random on kernels that randomize addresses widely.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
CTEST = $(FIXED_ADDRESSES) ctest --output-on-failure --parallel 2 --timeout 300

# $(call configure,FOLDER,OPTIONS) and $(call build,FOLDER,OPTIONS,TARGET) work in build/FOLDER.
# Programs here link the static library, and the shared one would compile every file again.
configure = cmake -S . -B build/$1 -GNinja --log-level=WARNING -DGUARDKIT_SHARED_LIBRARY=OFF $2
build = $(call configure,$1,$2) && cmake --build build/$1 --target $(or $3,all)
comma := ,

.NOTPARALLEL:
.PHONY: demo test test-c test-sanitized test-threads test-installed test-python test-aarch64 lint \
	bench fuzz programs stress test-paddle wheel test-packages matrix clean extension environment \
	build-dependencies test-dependencies test-free-threaded test-python-sanitized

demo: extension
	$(WITH_PACKAGE) examples/demo.py

test: test-c test-sanitized test-threads test-installed test-python

test-c: test-dependencies
	$(call build,plain)
	cd build/plain && $(CTEST) --no-tests=error

test-sanitized: test-dependencies
	$(call build,sanitized,-DGUARDKIT_SANITIZE=address$(comma)undefined)
	cd build/sanitized && $(CTEST) --no-tests=error

test-threads: test-dependencies
	$(call build,threads,-DGUARDKIT_SANITIZE=thread,thread_tests)
	cd build/threads && $(CTEST) --label-regex threads

test-installed: test-dependencies
	scripts/test-installed.sh

test-python: extension
	OMP_NUM_THREADS=1 $(WITH_PACKAGE) -m pytest --numprocesses 2 --dist worksteal $(PYTEST_OPTIONS)

# Emulation keeps this machine's order of memory, so only the instructions can show acquire loads.
test-aarch64: build-dependencies
	@scripts/install-packages.sh $(AARCH64_PACKAGES)
	scripts/make-sysroot.sh build/sysroot-arm64 arm64 $(filter %-dev,$(BUILD_PACKAGES)) libcriterion-dev
	$(call build,aarch64,-DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake)
	aarch64-linux-gnu-objdump --disassemble=gk_words_hold_in_order build/aarch64/libguardkit.a | \
		grep -wE 'ldar|ldapr'
	cd build/aarch64 && $(CTEST) --no-tests=error --timeout 1200

# The newest pair has timm, which the usual environment may lack.
programs:
	$(MAKE) $(if $(SET_UP_ENVIRONMENT),matrix MATRIX=$(lastword $(MATRIX)),test-python) \
		PYTEST_OPTIONS="-m programs"

# These tests need no PyTorch, so they get an environment without it.
FREE_THREADED := $(CURDIR)/.venv-free-threaded
test-free-threaded: build-dependencies
	test -x "$(FREE_THREADED)/bin/pytest" || \
		"$$(command -v micromamba || echo conda)" create --yes --quiet --prefix "$(FREE_THREADED)" \
			--override-channels --channel conda-forge python=3.14 python-freethreading pytest
	$(call build,free-threaded,-DBUILD_TESTING=OFF -DGUARDKIT_PYTHON=ON \
		-DPython_EXECUTABLE="$(FREE_THREADED)/bin/python")
	PYTHONPATH="$(CURDIR)/python" "$(FREE_THREADED)/bin/pytest" --noconftest \
		tests/python/cpython/test_free_threaded.py

# Paddle is large, so it goes into a folder of its own, and `make test` skips its tests.
test-paddle: extension
	test -d build/paddle-$(PYTHON_TAG) || \
		"$(PYTHON)" -m pip install --quiet --no-compile --target build/paddle-$(PYTHON_TAG) \
			"paddlepaddle>=3.3"
	PYTHONPATH="$(CURDIR)/python:$(CURDIR)/bench:$(CURDIR)/build/paddle-$(PYTHON_TAG)" \
		"$(PYTHON)" -m pytest tests/python/sharing/test_sharing_paddle.py

lint: extension
	@scripts/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)
	"$(PYTHON)" scripts/check_rooms.py
	$(WITH_PACKAGE) -c 'from importlinter.cli import lint_imports_command as main; main()' --no-cache
	"$(PYTHON)" -m ruff check
	"$(PYTHON)" -m ruff format --check
	"$(PYTHON)" -m mypy
	$(WITH_PACKAGE) scripts/check_python_api.py
	$(call build,abi,$(ABI_OPTIONS),guardkit_shared)
	"$(PYTHON)" scripts/check_abi.py build/abi/libguardkit.so
	$(call configure,lint-$(PYTHON_TAG),$(PYTHON_OPTIONS))
	scripts/lint-c.sh build/lint-$(PYTHON_TAG)

# Triton changes what PyTorch does, so it goes into a folder that only bench_jit.py looks in.
bench: test-dependencies extension
	test -d build/triton-$(PYTHON_TAG) || \
		"$(PYTHON)" -m pip install --quiet --no-compile --no-deps \
			--target build/triton-$(PYTHON_TAG) triton==3.9.0
	$(call build,plain)
	@status=0; \
	for program in $(patsubst %.c,build/plain/%,$(wildcard bench/bench_*.c)); do \
		printf '\n== %s\n' $$program; $$program || status=1; \
	done; \
	for script in $(wildcard bench/bench_*.py); do \
		printf '\n== %s\n' $$script; $(WITH_PACKAGE) $$script || status=1; \
	done; \
	exit $$status

fuzz: extension
	@scripts/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(FUZZ_PACKAGES)
	$(call build,fuzz,-DCMAKE_C_COMPILER=clang -DGUARDKIT_SANITIZE=address$(comma)undefined \
		-DGUARDKIT_FUZZ=ON -DGUARDKIT_FUZZ_SECONDS=$(FUZZ_SECONDS),fuzz_tests)
	cd build/fuzz && $(CTEST) --label-regex fuzz --timeout $$((2 * $(FUZZ_SECONDS) + 60))
	for fuzzer in tests/python/*/fuzz_*.py; do \
		$(WITH_PACKAGE) $$fuzzer --seconds $(FUZZ_SECONDS) || exit 1; \
	done

stress: fuzz extension
	OMP_NUM_THREADS=1 $(WITH_PACKAGE) tests/python/stress.py --mutations $(STRESS_MUTATIONS)
	OMP_NUM_THREADS=1 $(WITH_PACKAGE) tests/python/stress.py --mutations $(STRESS_MUTATIONS) \
		--seed $(STRESS_MUTATIONS) --no-verify
	$(MAKE) test-python-sanitized SANITIZED_TESTS='$(STRESS_TESTS) -k "not inductor"'

# PyTorch is not built with the sanitizer, which must see the C++ runtime in order to let it throw.
test-python-sanitized: build-dependencies environment
	$(call build,sanitized-$(PYTHON_TAG),-DBUILD_TESTING=OFF $(PYTHON_OPTIONS) \
		-DGUARDKIT_SANITIZE=address$(comma)undefined)
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0 \
		PYTHONMALLOC=malloc OMP_NUM_THREADS=1 \
		PYTHONPATH="$(CURDIR)/build/sanitized-$(PYTHON_TAG)/python" \
		$(FIXED_ADDRESSES) "$(PYTHON)" -m pytest --capture=sys $(SANITIZED_TESTS)

wheel: build-dependencies environment
	scripts/make-wheel.sh "$(PYTHON)"

test-packages: wheel
	scripts/test-packages.sh "$(PYTHON)"

matrix:
	@failed=; \
	for pair in $(MATRIX); do \
		scripts/make-environment.sh .venv-$$pair $${pair%-*} $${pair#*-} && \
		$(MAKE) test-python PYTHON="$(CURDIR)/.venv-$$pair/bin/python" || failed="$$failed $$pair"; \
	done; \
	test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

clean:
	rm -rf build dist python/guardkit/*.so

extension: build-dependencies environment
	$(call build,$(PYTHON_TAG),-DBUILD_TESTING=OFF $(PYTHON_OPTIONS))

environment:
	@$(SET_UP_ENVIRONMENT)

build-dependencies:
	@scripts/install-packages.sh $(BUILD_PACKAGES)

test-dependencies:
	@scripts/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES)
