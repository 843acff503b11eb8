# Installs the libraries of the dependency set `needed` that not every Linux has.
function(nvbio_bundle destination)
  # CMake takes what a system library needs from the system, though the loader would take ours.
  set(overridden "^$")
  foreach(folder IN LISTS CMAKE_BUILD_RPATH)
    file(GLOB own RELATIVE ${folder} ${folder}/lib*.so.*)
    list(TRANSFORM own REPLACE "[.+]" "[\\0]")
    list(TRANSFORM own REPLACE "^.+$" "^(/usr)?/lib(64|/[^/]+-gnu)?/\\0$")
    list(APPEND overridden ${own})
  endforeach()
  install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${destination}
          COMPONENT dependencies ${ARGN} DIRECTORIES ${CMAKE_BUILD_RPATH}
          POST_EXCLUDE_REGEXES ${overridden}
          PRE_EXCLUDE_REGEXES "^(ld-.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc[+][+]))[.]so")
endfunction()
