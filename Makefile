# A front end to CMake that first fetches what the machine lacks. See docs/building.md.
BUILD ?= build
RELEASE_BUILD ?= $(BUILD)-release
SYSROOT ?= .deps/sysroot
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

.PHONY: all configure demo test package deb lint format clean distclean

all: configure
	@MAKEFLAGS=--no-print-directory contrib/with-deps cmake --build "$(BUILD)" --parallel $(JOBS)

configure:
	@contrib/get-deps
	@contrib/with-deps cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)

demo: all
	@contrib/demo "$(BUILD)"

test: all
	@contrib/with-deps ctest --test-dir "$(BUILD)" --verbose --no-tests=error

# A package has code for every family of GPUs, which would slow the other targets' build. The
# tarball is built against an old C library, and the .deb against the system's.
package:
	@contrib/with-deps contrib/packaging/get-sysroot "$(SYSROOT)"
	@tools=$$(realpath "$(SYSROOT)")/bin/x86_64-conda-linux-gnu; \
	CC=$$tools-gcc CUDAHOSTCXX=$$tools-g++ CUDAARCHS=release contrib/with-deps cmake -S . -B "$(RELEASE_BUILD)" \
		-DNVBIO_SYSROOT="$$(realpath "$(SYSROOT)")" $(CMAKE_FLAGS)
	@MAKEFLAGS=--no-print-directory contrib/with-deps cmake --build "$(RELEASE_BUILD)" --parallel $(JOBS)
	@contrib/with-deps cpack --config "$(RELEASE_BUILD)/CPackConfig.cmake"

deb:
	@CUDAARCHS=release $(MAKE) --no-print-directory all BUILD="$(BUILD)-deb"
	@contrib/with-deps cpack --config "$(BUILD)-deb/CPackConfig.cmake" -G DEB

lint: configure
	@contrib/with-deps contrib/lint check "$(BUILD)"

format:
	@contrib/lint format

clean:
	rm -rf "$(BUILD)" "$(RELEASE_BUILD)" "$(BUILD)-deb"

distclean: clean
	rm -rf .deps
