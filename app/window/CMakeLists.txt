add_executable(tidewatch)
tidewatch_sources(tidewatch ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tidewatch PRIVATE tidewatch-cli tidewatch-ui)
install(TARGETS tidewatch)
