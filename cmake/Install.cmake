include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS nvBowtie nvBWT nvbio-test)

# Links under Bowtie 2's names, which the programs then answer to.
set(staged ${PROJECT_BINARY_DIR}/installed)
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
list(JOIN static_needs " " static_flags)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/nvbio)
configure_package_config_file(cmake/nvbioConfig.cmake.in ${staged}/nvbioConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(${staged}/nvbioConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staged}/nvbioConfig.cmake ${staged}/nvbioConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/nvbio.pc.in ${staged}/nvbio.pc @ONLY)
install(FILES ${staged}/nvbio.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
