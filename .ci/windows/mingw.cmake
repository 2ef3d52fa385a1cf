# Cross-compiles llama.cpp for Windows, on a CPU with AVX2.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# Debian's headers lack a type that ggml uses on Windows 8 and later.
set(CMAKE_C_FLAGS_INIT -D_WIN32_WINNT=0x601)
set(GGML_OPENMP OFF CACHE BOOL "")
foreach(feature SSE42 AVX AVX2 BMI2 FMA F16C)
    set(GGML_${feature} ON CACHE BOOL "")
endforeach()
