option(NVBIO_WERROR "Treat warnings as errors" OFF)
option(NVBIO_SANITIZE "Check the C code with AddressSanitizer and UBSan" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

# -Wpsabi notes how vector arguments are passed, which does not matter to inline functions.
set(c_flags -Wall -Wextra -Wshadow -Wvla -Wno-psabi)
# Headers shared with C use enums as integer constants, which C++ warns of under -Wextra
# and -Wenum-compare. CUDA 12.8 and later call Pascal and Volta deprecated.
set(cuda_flags -Xcompiler=-Wall,-Wno-enum-compare -Wno-deprecated-gpu-targets)

if(NVBIO_WERROR)
  list(APPEND c_flags -Werror)
  list(APPEND cuda_flags --Werror=all-warnings -Xcompiler=-Werror)
endif()

if(NVBIO_SANITIZE)
  set(sanitizers -fsanitize=address -fsanitize=undefined)
  list(APPEND c_flags ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
