# Sends the calls that can fail through the wrappers in nvbio-test/faults: in nvbio-test, and in a
# twin of each program, which is linked from the same objects into bin/faults and never installed.

# Each wrapper starts a line with a macro, whose first argument is the function.
file(GLOB wrappers CONFIGURE_DEPENDS nvbio-test/faults/wrap_*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wrappers})
set(wraps --wrap=main --wrap=cudaGetDeviceProperties_v2) # The second is CUDA 12's name.
foreach(file IN LISTS wrappers)
  file(READ ${file} text)
  string(REGEX MATCHALL "\nWRAP[A-Z_]*\\([A-Za-z0-9_]+" starts "${text}")
  list(TRANSFORM starts REPLACE ".*\\(" "--wrap=")
  list(APPEND wraps ${starts})
endforeach()
list(JOIN wraps "," wraps)
target_link_options(nvbio-test PRIVATE LINKER:${wraps})

foreach(program IN LISTS NVBIO_PROGRAMS)
  add_executable(${program}-faults $<TARGET_OBJECTS:${program}>
                 $<FILTER:$<TARGET_OBJECTS:nvbio-test>,INCLUDE,nvbio-test/faults/[^/]*$>)
  add_dependencies(${program}-faults ${program} nvbio-test)
  target_link_libraries(${program}-faults PRIVATE nvbio)
  target_link_options(${program}-faults PRIVATE LINKER:${wraps})
  set_target_properties(${program}-faults PROPERTIES OUTPUT_NAME ${program} LINKER_LANGUAGE C
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/faults)
endforeach()
