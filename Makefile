# A front end to CMake that first fetches what the machine lacks. See docs/building.md.
BUILD ?= build
RELEASE_BUILD ?= $(BUILD)-release
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

.PHONY: all configure demo test package lint format clean distclean

all: configure
	@MAKEFLAGS=--no-print-directory contrib/with-deps cmake --build "$(BUILD)" --parallel $(JOBS)

configure:
	@contrib/get-deps
	@contrib/with-deps cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)

demo: all
	@contrib/demo "$(BUILD)"

test: all
	@contrib/with-deps ctest --test-dir "$(BUILD)" --verbose --no-tests=error

# A package has code for every family of cards, which would slow the other targets' build.
package:
	@CUDAARCHS=release $(MAKE) --no-print-directory all BUILD="$(RELEASE_BUILD)"
	@contrib/with-deps cpack --config "$(RELEASE_BUILD)/CPackConfig.cmake"

lint: configure
	@contrib/with-deps contrib/lint check "$(BUILD)"

format:
	@contrib/lint format

clean:
	rm -rf "$(BUILD)" "$(RELEASE_BUILD)"

distclean: clean
	rm -rf .deps
