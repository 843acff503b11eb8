# Builds the examples against an installed nvbio:
#   cmake -S contrib/examples -B examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build examples
cmake_minimum_required(VERSION 3.22)
project(nvbio-examples LANGUAGES C)
find_package(nvbio 0.1 REQUIRED)

foreach(example align job map mems protein_search)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE nvbio::nvbio)
endforeach()

add_executable(map_static map.c)
target_link_libraries(map_static PRIVATE nvbio::static)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  foreach(example queue search)
    add_executable(${example} ${example}.cu)
    target_link_libraries(${example} PRIVATE nvbio::nvbio)
  endforeach()
endif()
