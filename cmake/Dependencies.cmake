find_package(Threads REQUIRED)
add_library(nvbio_dependencies INTERFACE)
target_link_libraries(nvbio_dependencies INTERFACE hts isal divsufsort divsufsort64 z m Threads::Threads)
