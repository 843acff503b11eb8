include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(programs ${NVBIO_PROGRAMS} nvbio-test)
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET needed)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY contrib/examples contrib/workflow DESTINATION ${CMAKE_INSTALL_DOCDIR}/contrib
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# A tarball carries the libraries that not every Linux has, as does an installation that would
# otherwise lean on .deps/ or a sysroot.
if(NOT CMAKE_BUILD_RPATH)
  set(only_on_request EXCLUDE_FROM_ALL)
endif()
nvbio_bundle(${CMAKE_INSTALL_LIBDIR}/nvbio ${only_on_request})
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET ${programs} PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries}/nvbio)
set_property(TARGET nvbio_shared PROPERTY INSTALL_RPATH $ORIGIN/nvbio)

set(staged ${PROJECT_BINARY_DIR}/installed)
function(nvbio_document program purpose)
  add_custom_command(TARGET ${program} POST_BUILD VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/contrib/packaging/man-page $<TARGET_FILE:${program}>
            ${PROJECT_VERSION} ${purpose} ${staged}/${program}.1)
  install(FILES ${staged}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES contrib/packaging/completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endfunction()
nvbio_document(nvBowtie "align reads to a reference")
nvbio_document(nvBWT "build, verify and inspect Bowtie 2 indexes")
nvbio_document(nvFM-server "keep an index loaded for nvBowtie")
nvbio_document(nvbio-aln-diff "compare two alignments of the same reads")
nvbio_document(nvSetBWT "write the Burrows-Wheeler transform of a set of reads")
nvbio_document(nvLighter "correct sequencing errors in reads")
nvbio_document(nvbio-test "test and time the nvbio library")

# Links under Bowtie 2's names, which the programs then answer to.
file(RELATIVE_PATH from_compat ${CMAKE_INSTALL_FULL_LIBEXECDIR}/nvbio/compat
     ${CMAKE_INSTALL_FULL_BINDIR})
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat ${staged}/compat)
function(nvbio_stand_in name program)
  file(CREATE_LINK ../${program} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat/${name} SYMBOLIC)
  file(CREATE_LINK ${from_compat}/${program} ${staged}/compat/${name} SYMBOLIC)
endfunction()
nvbio_stand_in(bowtie2 nvBowtie)
nvbio_stand_in(bowtie2-build nvBWT)
nvbio_stand_in(bowtie2-inspect nvBWT)
install(DIRECTORY ${staged}/compat DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/nvbio)

# The headers at the top of nvbio/ are the public ones.
install(TARGETS nvbio nvbio_shared)
file(GLOB public_headers CONFIGURE_DEPENDS nvbio/*.h nvbio/*.cuh)
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nvbio)

# What a program that links the static library must link too.
set(static_needs ${NVBIO_LIBRARY_FILES} -lm -pthread)
if(CMAKE_CUDA_COMPILER_LOADED)
  find_library(NVBIO_CUDA_RUNTIME cudart_static REQUIRED
               HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
  list(APPEND static_needs ${NVBIO_CUDA_RUNTIME} -lstdc++ -ldl -lrt)
endif()
foreach(folder IN LISTS CMAKE_BUILD_RPATH) # That of .deps/ or a sysroot.
  list(APPEND static_needs "-Wl,--disable-new-dtags,-rpath,${folder}")
endforeach()
list(JOIN static_needs " " static_flags)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/nvbio)
configure_package_config_file(cmake/nvbioConfig.cmake.in ${staged}/nvbioConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(${staged}/nvbioConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staged}/nvbioConfig.cmake ${staged}/nvbioConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/nvbio.pc.in ${staged}/nvbio.pc @ONLY)
install(FILES ${staged}/nvbio.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
