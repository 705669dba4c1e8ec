if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "TIDEWATCH_FUZZ needs clang, which provides libFuzzer")
endif()

# tidewatch_fuzzer(<name> <source patterns>...): the program fuzz-<name>, from <name>_fuzzer.cpp. It compiles only the
# sources that it needs, as all of them must be instrumented.
function(tidewatch_fuzzer name)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    add_executable(fuzz-${name} ${name}_fuzzer.cpp ${sources})
    target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(fuzz-${name} PRIVATE _GLIBCXX_ASSERTIONS)
    target_compile_options(fuzz-${name} PRIVATE -O1 -g1 ${sanitizers})
    target_link_options(fuzz-${name} PRIVATE ${sanitizers})
    target_link_libraries(fuzz-${name} PRIVATE Qt6::Core simdjson::simdjson ZLIB::ZLIB)
    set_target_properties(fuzz-${name} PROPERTIES AUTOMOC OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

tidewatch_fuzzer(audit core/audit/*.cpp core/base/json.cpp core/base/quantity.cpp core/base/text.cpp core/base/time.cpp
    core/domain/finding.cpp)
tidewatch_fuzzer(diff core/rules/services/comparison.cpp core/rules/services/writers.cpp
    core/domain/services/baseline.cpp core/domain/services/fields.cpp core/base/time.cpp core/base/text.cpp)
# That check would need the type information of the mirror's records, and so the whole mirror.
target_compile_options(fuzz-diff PRIVATE -fno-sanitize=vptr)

set(values core/base/quantity.cpp core/base/text.cpp core/base/time.cpp)
tidewatch_fuzzer(values ${values})
tidewatch_fuzzer(watch ${values} core/base/json.cpp core/kube/frames.cpp core/mirror/object.cpp core/mirror/resource.cpp
    core/mirror/records/*.cpp)
tidewatch_fuzzer(kubeconfig ${values} core/base/json.cpp core/kube/certificates.cpp core/kube/config_*.cpp
    core/kube/kubeconfig.cpp core/kube/proxy.cpp core/io/yaml.cpp)
target_link_libraries(fuzz-kubeconfig PRIVATE OpenSSL::SSL yaml-cpp)
