add_library(tidewatch-cli STATIC)
tidewatch_sources(tidewatch-cli ${CMAKE_CURRENT_SOURCE_DIR}/common)
target_link_libraries(tidewatch-cli PUBLIC tidewatch-core)

add_executable(kubectl-tidewatch)
tidewatch_sources(kubectl-tidewatch ${CMAKE_CURRENT_SOURCE_DIR}/plugin)
target_link_libraries(kubectl-tidewatch PRIVATE tidewatch-cli Qt6::Concurrent)
install(TARGETS kubectl-tidewatch)

add_subdirectory(window)
