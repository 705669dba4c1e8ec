add_library(tidewatch-ui STATIC)
tidewatch_sources(tidewatch-ui ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tidewatch-ui PUBLIC tidewatch-models Qt6::DBus Qt6::Widgets PRIVATE Qt6::Concurrent Qt6::Svg)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(tidewatch-ui look PREFIX / BASE ${resources} FILES ${icons} ${resources}/style.qss
    ${resources}/demo/demo.tidewatch ${resources}/demo/demo-audit.log.gz)
