find_package(Qt6 6.4 REQUIRED COMPONENTS Network Test)

# Nothing here is timed, and unoptimised tests compile several times as fast.
add_compile_options(-O0)

add_library(tidewatch-fixtures STATIC)
tidewatch_sources(tidewatch-fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
target_link_libraries(tidewatch-fixtures PUBLIC Qt6::Core)

# Stand-ins and scenes register themselves, and a static library would drop them as unused.
add_library(tidewatch-sandbox-lib OBJECT)
tidewatch_sources(tidewatch-sandbox-lib ${CMAKE_CURRENT_SOURCE_DIR}/sandbox)
target_link_libraries(tidewatch-sandbox-lib PUBLIC tidewatch-fixtures Qt6::Network ZLIB::ZLIB)

add_executable(tidewatch-sandbox)
tidewatch_sources(tidewatch-sandbox ${CMAKE_CURRENT_SOURCE_DIR}/sandbox_program)
target_link_libraries(tidewatch-sandbox PRIVATE tidewatch-sandbox-lib)

add_library(tidewatch-test-support STATIC)
tidewatch_sources(tidewatch-test-support ${CMAKE_CURRENT_SOURCE_DIR}/support)
target_link_libraries(tidewatch-test-support PUBLIC tidewatch-core tidewatch-fixtures Qt6::Test)
target_compile_definitions(tidewatch-test-support PUBLIC
    TIDEWATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TIDEWATCH_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# tidewatch_suite(<folder> [libraries]): one program, test-<folder>, and one CTest test for each *_test.cpp in it.
function(tidewatch_suite folder)
    file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    if(NOT tests)
        return()
    endif()
    add_executable(test-${folder})
    tidewatch_sources(test-${folder} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    target_link_libraries(test-${folder} PRIVATE tidewatch-test-support tidewatch-sandbox-lib ${ARGN})
    set_target_properties(test-${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    foreach(test ${tests})
        cmake_path(GET test STEM name)
        string(REGEX REPLACE "_test$" "" name ${name})
        add_test(NAME ${folder}/${name} COMMAND test-${folder} ${name})
        set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 900)
    endforeach()
endfunction()

tidewatch_suite(base)
tidewatch_suite(harness)
add_dependencies(test-harness tidewatch-sandbox)
tidewatch_suite(kube OpenSSL::Crypto)
tidewatch_suite(mirror)
tidewatch_suite(audit)
add_dependencies(test-audit kubectl-tidewatch)
tidewatch_suite(clusters)
tidewatch_suite(services ZLIB::ZLIB)
add_dependencies(test-services kubectl-tidewatch)
tidewatch_suite(churn)
tidewatch_suite(expansion)
tidewatch_suite(claims)
tidewatch_suite(actions)
tidewatch_suite(plugin)
tidewatch_suite(models tidewatch-models)
tidewatch_suite(window tidewatch-ui)
