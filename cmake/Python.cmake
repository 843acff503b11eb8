# The wheel: the Python package, and the programs and their libraries under the environment's prefix.
enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_native contrib/python/native.cpp)
target_link_libraries(_native PRIVATE nvbio)

install(TARGETS _native RUNTIME_DEPENDENCY_SET needed DESTINATION nvbio)
install(TARGETS ${NVBIO_PROGRAMS} RUNTIME_DEPENDENCY_SET needed DESTINATION ${SKBUILD_DATA_DIR}/bin)
nvbio_bundle(${SKBUILD_DATA_DIR}/lib/nvbio)
set_property(TARGET ${NVBIO_PROGRAMS} PROPERTY INSTALL_RPATH $ORIGIN/../lib/nvbio)
# From PREFIX/lib/python3.X/site-packages/nvbio, and from where `pip install --target` puts it.
set_property(TARGET _native PROPERTY INSTALL_RPATH $ORIGIN/../../../../lib/nvbio $ORIGIN/../lib/nvbio)
