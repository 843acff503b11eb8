cmake_minimum_required(VERSION 3.22)
project(nvbio VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Cuda.cmake)
include(cmake/CompilerFlags.cmake)
include(cmake/Dependencies.cmake)

add_compile_definitions(_GNU_SOURCE NVB_CUDA=$<BOOL:${CMAKE_CUDA_COMPILER_LOADED}>
                        NVB_VERSION="${PROJECT_VERSION}")

# Every C file under a target's folder belongs to it, and every CUDA file if CUDA is on.
function(nvbio_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${target}/*.c)
  if(CMAKE_CUDA_COMPILER_LOADED)
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${target}/*.cu)
  endif()
  target_sources(${target} PRIVATE ${sources} ${kernels})
endfunction()

add_library(nvbio STATIC)
nvbio_sources(nvbio)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64") # The library calls these only where they can run.
  set_property(SOURCE nvbio/align/banded_avx2.c PROPERTY COMPILE_OPTIONS -mavx2)
  set_property(SOURCE nvbio/align/banded_avx512.c PROPERTY COMPILE_OPTIONS -mavx512bw)
endif()
target_include_directories(nvbio PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(nvbio PUBLIC nvbio_dependencies)

foreach(program nvBowtie nvBWT nvbio-test)
  add_executable(${program})
  nvbio_sources(${program})
  target_link_libraries(${program} PRIVATE nvbio)
endforeach()
target_link_libraries(nvbio-test PRIVATE nvbio_test_dependencies)

# Links under Bowtie 2's names, which the programs then answer to.
include(GNUInstallDirs)
install(TARGETS nvBowtie nvBWT)
set(compat ${CMAKE_INSTALL_FULL_LIBEXECDIR}/nvbio/compat)
file(RELATIVE_PATH from_compat ${compat} ${CMAKE_INSTALL_FULL_BINDIR})
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat ${PROJECT_BINARY_DIR}/installed/compat)
function(nvbio_stand_in name program)
  file(CREATE_LINK ../${program} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat/${name} SYMBOLIC)
  file(CREATE_LINK ${from_compat}/${program} ${PROJECT_BINARY_DIR}/installed/compat/${name} SYMBOLIC)
endfunction()
nvbio_stand_in(bowtie2 nvBowtie)
nvbio_stand_in(bowtie2-build nvBWT)
nvbio_stand_in(bowtie2-inspect nvBWT)
install(DIRECTORY ${PROJECT_BINARY_DIR}/installed/compat DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/nvbio)

enable_testing()
add_test(NAME nvbio-test COMMAND nvbio-test)
file(GLOB scripts CONFIGURE_DEPENDS nvbio-test/cli/*.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli/${name} COMMAND bash ${script})
  set_property(TEST cli/${name} PROPERTY ENVIRONMENT NVBIO_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
