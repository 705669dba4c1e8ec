if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "TIDEWATCH_FUZZ needs clang, which provides libFuzzer")
endif()

# Whatever links the core is instrumented with it.
set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_compile_definitions(tidewatch-core PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(tidewatch-core PUBLIC -O1 -g1 ${sanitizers})
target_link_options(tidewatch-core PUBLIC ${sanitizers})
set_target_properties(tidewatch-core PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# The program fuzz-<name> for each <name>_fuzzer.cpp.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${fuzzers})
    string(REGEX REPLACE ".*/(.*)_fuzzer.cpp" "\\1" name ${source})
    add_executable(fuzz-${name} ${source} libfuzzer_entry.cpp)
    target_compile_definitions(fuzz-${name} PRIVATE TIDEWATCH_FUZZER=${name})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz-${name} PRIVATE tidewatch-core)
endforeach()
