# Read after each project() of llama-cpp-python, to leave out what repofill never loads.
# Plain variables hide the cached ones, which that project forces past any -D option.
set(LLAVA_BUILD OFF)
set(LLAMA_BUILD_COMMON OFF)
# Otherwise Visual Studio compiles the files of a library one at a time.
set(CMAKE_VS_GLOBALS UseMultiToolTask=true EnforceProcessCountAcrossBuilds=true)
