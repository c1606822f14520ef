# A thin front for CMake. Each target first installs the Debian packages that it lacks.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

BUILD_PACKAGES = gcc libc6-dev cmake ninja-build pkg-config libglib2.0-dev libgsl-dev \
	libjson-c-dev libyajl-dev libcsv-dev libdw-dev libelf-dev libzydis-dev libzycore-dev \
	libcapstone-dev libiberty-dev libsqlite3-dev libarchive-dev zlib1g-dev
TEST_PACKAGES = g++ clang lld binutils git jq nodejs python3 perl procps util-linux man-db locales \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross
LINT_PACKAGES = clang-format clang-tidy shellcheck

CTEST = ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $(JOBS)
compile = cmake --build $(BUILD) -j $(JOBS) --target

.PHONY: all configure demo test test-full test-sanitized test-programs lint fuzz bench install \
	package clean

all: configure
	$(compile) all

configure:
	@scripts/need $(BUILD_PACKAGES)
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

demo: all
	@scripts/demo $(BUILD)

test-programs: configure
	@scripts/need $(TEST_PACKAGES)
	$(compile) all unit-tests

test: test-programs
	$(CTEST) --label-exclude full

test-full: test-programs
	$(CTEST) -j 1 --label-regex full

test-sanitized:
	$(MAKE) test BUILD=$(BUILD)/sanitized \
		CMAKE_FLAGS="-DWHYSLOWER_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug"

lint:
	@scripts/need $(BUILD_PACKAGES) $(LINT_PACKAGES)
	scripts/lint

fuzz:
	@scripts/need $(BUILD_PACKAGES) clang libclang-rt-dev
	scripts/fuzz $(BUILD)/fuzz

# `make bench BENCH=compare` runs one; BENCH_SCALE=0.2 makes fewer trials.
BENCH ?= $(filter-out common programs,$(basename $(notdir $(wildcard bench/*.py))))
bench: all
	@scripts/need python3
	$(compile) bench-tools
	@set -e; for name in $(BENCH); do python3 bench/$$name.py; done

install: all
	cmake --install $(BUILD) --prefix $(abspath $(PREFIX))

package: all
	@scripts/need dpkg-dev file git
	cd $(BUILD) && cpack -G DEB
	git archive --prefix=whyslower/ -o $(BUILD)/whyslower-source.tar.gz HEAD

clean:
	rm -rf $(BUILD)
