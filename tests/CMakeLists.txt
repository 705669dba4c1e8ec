find_package(Qt6 6.4 REQUIRED COMPONENTS Network Test)

# No test is timed, and unoptimised tests compile several times as fast.
add_compile_options(-O0)
# AUTOMOC would have moc read all of Qt for each test.
set(CMAKE_AUTOMOC OFF)

add_library(tidewatch-fixtures STATIC)
tidewatch_sources(tidewatch-fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
target_link_libraries(tidewatch-fixtures PUBLIC Qt6::Core)

# Stand-ins and scenes register themselves, and a static library would drop them as unused.
add_library(tidewatch-sandbox-lib OBJECT)
tidewatch_sources(tidewatch-sandbox-lib ${CMAKE_CURRENT_SOURCE_DIR}/sandbox)
target_link_libraries(tidewatch-sandbox-lib PUBLIC tidewatch-fixtures Qt6::Network CURL::libcurl yaml-cpp ZLIB::ZLIB)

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
    set(mocs)
    foreach(test ${tests})
        cmake_path(GET test STEM name)
        set(moc ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name}.moc)
        add_custom_command(OUTPUT ${moc} COMMAND Qt6::moc ${test} -o ${moc} DEPENDS ${test})
        list(APPEND mocs ${moc})
        string(REGEX REPLACE "_test$" "" name ${name})
        add_test(NAME ${folder}/${name} COMMAND test-${folder} ${name})
        set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 900)
    endforeach()
    add_executable(test-${folder} ${mocs})
    tidewatch_sources(test-${folder} ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${mocs})
    target_include_directories(test-${folder} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    target_link_libraries(test-${folder} PRIVATE tidewatch-test-support tidewatch-sandbox-lib ${ARGN})
    set_target_properties(test-${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

tidewatch_suite(base)
tidewatch_suite(harness)
add_dependencies(test-harness tidewatch-sandbox)
tidewatch_suite(kube OpenSSL::Crypto)
tidewatch_suite(mirror)
tidewatch_suite(sources)
add_dependencies(test-sources kubectl-tidewatch)
tidewatch_suite(audit)
add_dependencies(test-audit kubectl-tidewatch)
tidewatch_suite(clusters)
tidewatch_suite(services ZLIB::ZLIB)
add_dependencies(test-services kubectl-tidewatch)
tidewatch_suite(churn)
tidewatch_suite(expansion)
tidewatch_suite(disks)
tidewatch_suite(timeline)
add_dependencies(test-timeline kubectl-tidewatch)
tidewatch_suite(claims)
tidewatch_suite(actions)
tidewatch_suite(report)
tidewatch_suite(fuzz)
tidewatch_suite(soak)
tidewatch_suite(replay)
add_dependencies(test-replay kubectl-tidewatch)
tidewatch_suite(plugin)
tidewatch_suite(real)
add_dependencies(test-real kubectl-tidewatch)
# Beside real programs, one scenario takes minutes.
set_tests_properties(real/cloudnative_pg real/kubeblocks real/random_steps real/tidb_claims real/tidb_growth real/tidb_services
    real/tidb_v2 PROPERTIES TIMEOUT 3600 ENVIRONMENT QTEST_FUNCTION_TIMEOUT=3000000)
tidewatch_suite(models tidewatch-models)
tidewatch_suite(window tidewatch-ui)
add_dependencies(test-window tidewatch)
# The only constructor of a drag event that Qt 6.4 has is deprecated in 6.12.
target_compile_options(test-window PRIVATE -Wno-deprecated-declarations)
# The longest start first, so that no core idles at the end.
set_tests_properties(soak/session mirror/session kube/reflector kube/login claims/races window/clusters window/demo
    window/fix_dialog window/fleet window/claims window/timeline window/expansions replay/live PROPERTIES COST 100)
# On a crowded machine its lists take longer than a fact may be old, and the product rightly refuses.
set_tests_properties(actions/freshness PROPERTIES PROCESSORS 3)

add_executable(tidewatch-bench)
tidewatch_sources(tidewatch-bench ${CMAKE_CURRENT_SOURCE_DIR}/bench)
target_link_libraries(tidewatch-bench PRIVATE tidewatch-sandbox-lib tidewatch-core)
add_executable(tidewatch-bench-window)
tidewatch_sources(tidewatch-bench-window ${CMAKE_CURRENT_SOURCE_DIR}/bench_window)
target_link_libraries(tidewatch-bench-window PRIVATE tidewatch-ui Qt6::Test)
# The linker takes an inline function from the first object that has it, and the product would run these slow copies.
target_compile_options(tidewatch-bench PRIVATE -O2)
target_compile_options(tidewatch-bench-window PRIVATE -O2)
set_target_properties(tidewatch-bench tidewatch-bench-window PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
add_dependencies(tidewatch-bench tidewatch-bench-window tidewatch kubectl-tidewatch)
