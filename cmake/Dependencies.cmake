# The libraries that nvbio links, and those that only its tests do, from a sysroot, from .deps/ or
# from the system.
find_package(Threads REQUIRED)
add_library(nvbio_dependencies INTERFACE)
add_library(nvbio_test_dependencies INTERFACE)

set(deps ${PROJECT_SOURCE_DIR}/.deps/usr)
if(NVBIO_SYSROOT) # Made by contrib/packaging/get-sysroot.
  list(APPEND CMAKE_PREFIX_PATH ${NVBIO_SYSROOT})
  list(APPEND CMAKE_BUILD_RPATH ${NVBIO_SYSROOT}/lib)
  add_link_options(LINKER:-rpath-link,${NVBIO_SYSROOT}/lib)
  add_link_options(-static-libstdc++ -static-libgcc) # Its own are newer than the system's may be.
  add_compile_definitions(NVB_FOR_OLD_LIBGCC) # The static library may be linked with RHEL 8's.
elseif(EXISTS ${deps}/include)
  # CMake's own detection fails when the compiler's path has a space.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-multiarch
                  OUTPUT_VARIABLE CMAKE_LIBRARY_ARCHITECTURE OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND CMAKE_PREFIX_PATH ${deps})
  list(APPEND CMAKE_BUILD_RPATH ${deps}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()
# Asks for an RPATH, which unlike a RUNPATH also serves the libraries' own dependencies.
target_link_options(nvbio_dependencies INTERFACE LINKER:--disable-new-dtags)

function(nvbio_use target library header package)
  find_path(NVBIO_${library}_INCLUDE_DIR ${header})
  find_library(NVBIO_${library}_LIBRARY ${library})
  if(NVBIO_${library}_INCLUDE_DIR AND NVBIO_${library}_LIBRARY)
    target_include_directories(${target} SYSTEM INTERFACE ${NVBIO_${library}_INCLUDE_DIR})
    target_link_libraries(${target} INTERFACE ${NVBIO_${library}_LIBRARY})
  else()
    set(missing ${missing} ${package} PARENT_SCOPE)
  endif()
endfunction()

set(missing)
nvbio_use(nvbio_dependencies hts htslib/sam.h libhts-dev)
nvbio_use(nvbio_dependencies BigWig bigWig.h libbigwig-dev)
nvbio_use(nvbio_dependencies isal isa-l/igzip_lib.h libisal-dev)
nvbio_use(nvbio_dependencies bz2 bzlib.h libbz2-dev)
nvbio_use(nvbio_dependencies lz4 lz4frame.h liblz4-dev)
nvbio_use(nvbio_dependencies zstd zstd.h libzstd-dev)
nvbio_use(nvbio_test_dependencies divsufsort divsufsort.h libdivsufsort-dev)
if(NOT NVBIO_SYSROOT) # It lacks these, and so the tests that compare with them.
  nvbio_use(nvbio_test_dependencies edlib edlib.h libedlib-dev)
  nvbio_use(nvbio_test_dependencies parasail parasail.h libparasail-dev)
else()
  set_property(SOURCE nvbio-test/align/peers.c PROPERTY HEADER_FILE_ONLY ON)
endif()
nvbio_use(nvbio_test_dependencies z zlib.h zlib1g-dev)
get_target_property(NVBIO_LIBRARY_FILES nvbio_dependencies INTERFACE_LINK_LIBRARIES)
target_link_libraries(nvbio_dependencies INTERFACE m Threads::Threads)

if(missing)
  list(REMOVE_DUPLICATES missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Libraries are missing. Run `make`, which fetches them without root, or:\n"
                      "  apt-get install ${missing}")
endif()
