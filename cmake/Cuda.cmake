# Turns the GPU back end on or off, and says which. An nvcc that does not work is an error.
set(NVBIO_CUDA AUTO CACHE STRING "Build the GPU back end: ON, OFF, or AUTO (if nvcc is found)")

if(NOT NVBIO_CUDA)
  message(STATUS "nvbio: CPU only, since NVBIO_CUDA is ${NVBIO_CUDA}")
  return()
endif()

find_program(nvcc NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc NO_CACHE
             PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(NOT nvcc)
  set(remedy "for the GPU back end, put the CUDA toolkit's nvcc on PATH or in CUDACXX")
  if(NOT NVBIO_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "NVBIO_CUDA is ${NVBIO_CUDA} but nvcc was not found: ${remedy}")
  endif()
  message(NOTICE "nvbio: CPU only, since nvcc was not found: ${remedy}")
  return()
endif()

# Keeps those of the architectures in a list that this nvcc can compile for.
function(nvbio_keep_supported list)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE supported RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "${nvcc} is broken or too old: name another in CUDACXX, "
                        "or build for the CPU alone with -DNVBIO_CUDA=OFF")
  endif()
  string(REGEX MATCHALL "[0-9]+" supported "${supported}")
  list(JOIN supported "|" supported)
  list(FILTER ${list} INCLUDE REGEX "^(${supported})$")
  list(REMOVE_DUPLICATES ${list})
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# Each architecture is another compilation, so the default is this machine's cards alone. With
# none, it is Turing and Hopper, whose PTX the driver translates for any later card.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REGEX REPLACE "\\." "" cards "${cards}")
  string(REGEX REPLACE "\n" ";" cards "${cards}")
  nvbio_keep_supported(cards)
  if(NOT cards)
    set(cards 75 90)
    nvbio_keep_supported(cards)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${cards} CACHE STRING "The cards to compile for" FORCE)
endif()

message(STATUS "nvbio: GPU back end with ${nvcc} (-DNVBIO_CUDA=OFF builds without it)")
set(CMAKE_CUDA_COMPILER ${nvcc})
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
message(STATUS "nvbio: CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
