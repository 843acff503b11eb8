# A front end to CMake that first fetches what the machine lacks. See docs/building.md.
BUILD ?= build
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

package: all
	@contrib/with-deps cpack --config "$(BUILD)/CPackConfig.cmake"

lint: configure
	@contrib/with-deps contrib/lint check "$(BUILD)"

format:
	@contrib/lint format

clean:
	rm -rf "$(BUILD)"

distclean: clean
	rm -rf .deps
