cmake_minimum_required(VERSION 3.22)
project(nvbio VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(SKBUILD) # pip has no `make` before it.
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/contrib/get-deps COMMAND_ERROR_IS_FATAL ANY)
endif()
include(cmake/Bundle.cmake)
include(cmake/Cuda.cmake)
include(cmake/CompilerFlags.cmake)
include(cmake/Dependencies.cmake)

add_compile_definitions(_GNU_SOURCE NVB_CUDA=$<BOOL:${CMAKE_CUDA_COMPILER_LOADED}>
                        NVB_VERSION="${PROJECT_VERSION}")

# Every C file under the folder belongs to the target, and every CUDA file if CUDA is on.
function(nvbio_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(CMAKE_CUDA_COMPILER_LOADED)
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${folder}/*.cu)
  endif()
  target_sources(${target} PRIVATE ${sources} ${kernels})
endfunction()

add_library(nvbio_objects OBJECT)
nvbio_sources(nvbio_objects nvbio)
set_target_properties(nvbio_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64") # The library calls these only where they can run.
  set_property(SOURCE nvbio/align/lanes_avx2.c PROPERTY COMPILE_OPTIONS -mavx2)
  set_property(SOURCE nvbio/align/lanes_avx512.c PROPERTY COMPILE_OPTIONS -mavx512bw)
  if(NVBIO_SANITIZE) # That check goes lane by lane. The tests run lanes_portable.c, which keeps it.
    set_property(SOURCE nvbio/align/lanes_avx2.c nvbio/align/lanes_avx512.c APPEND
                 PROPERTY COMPILE_OPTIONS -fno-sanitize=signed-integer-overflow)
  endif()
endif()
target_include_directories(nvbio_objects PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(nvbio_objects PUBLIC nvbio_dependencies)

add_library(nvbio STATIC)
target_link_libraries(nvbio PUBLIC nvbio_objects)
add_library(nvbio_shared SHARED)
target_link_libraries(nvbio_shared PRIVATE nvbio_objects)
# The pool's idle threads outlive a call, so the library cannot be unloaded.
target_link_options(nvbio_shared PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(nvbio_shared PROPERTIES OUTPUT_NAME nvbio VERSION ${PROJECT_VERSION}
                      SOVERSION 0)

set(NVBIO_PROGRAMS nvBowtie nvBWT nvFM-server nvbio-aln-diff nvSetBWT nvLighter)
foreach(program IN ITEMS ${NVBIO_PROGRAMS} nvbio-test)
  add_executable(${program})
  nvbio_sources(${program} ${program})
  nvbio_sources(${program} contrib/programs/${program})
  target_link_libraries(${program} PRIVATE nvbio)
endforeach()
target_link_libraries(nvbio-test PRIVATE nvbio_test_dependencies)
set(architectures "the CPU alone")
if(CMAKE_CUDA_COMPILER_LOADED)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
endif()
set_property(SOURCE nvbio/device/cuda_gpus.cu nvbio/job/devices.c nvbio-test/printer.c
             PROPERTY COMPILE_DEFINITIONS NVB_ARCHITECTURES="${architectures}")

if(SKBUILD)
  include(cmake/Python.cmake)
  return()
endif()

include(cmake/Faults.cmake)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)

enable_testing()
add_test(NAME nvbio-test COMMAND nvbio-test)
file(GLOB scripts CONFIGURE_DEPENDS nvbio-test/cli/*.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli/${name} COMMAND bash ${script})
  set_property(TEST cli/${name} PROPERTY ENVIRONMENT NVBIO_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
