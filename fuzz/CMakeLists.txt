# A project of its own, since all of nvbio must be built with clang's instrumentation. See `run`.
cmake_minimum_required(VERSION 3.22)
project(nvbio-fuzz LANGUAGES C)

set(NVBIO_CUDA OFF CACHE BOOL "")
add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
# htslib's headers load unaligned numbers on x86, which clang's UBSan would report.
add_compile_definitions(HTS_ALLOW_UNALIGNED=0)
add_subdirectory(.. nvbio EXCLUDE_FROM_ALL)
get_directory_property(definitions DIRECTORY .. COMPILE_DEFINITIONS)

foreach(target reads reference index options gzip)
  add_executable(fuzz-${target} ${target}.c)
  target_compile_definitions(fuzz-${target} PRIVATE ${definitions})
  target_link_libraries(fuzz-${target} PRIVATE nvbio -fsanitize=fuzzer,address,undefined)
endforeach()
target_link_libraries(fuzz-gzip PRIVATE z)
