add_library(tidewatch-models STATIC)
tidewatch_sources(tidewatch-models ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tidewatch-models PUBLIC tidewatch-core Qt6::Gui)
