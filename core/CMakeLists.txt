add_library(tidewatch-core STATIC)
tidewatch_sources(tidewatch-core ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tidewatch-core
    PUBLIC Qt6::Core
    PRIVATE Qt6::Concurrent Qt6::Sql ${CSV_LIBRARY} CURL::libcurl LibArchive::LibArchive
        OpenSSL::SSL PkgConfig::LZ4 simdjson::simdjson yaml-cpp ZLIB::ZLIB)
# A rule declares itself and nothing names it, so the linker must not leave its file out.
target_link_options(tidewatch-core INTERFACE "LINKER:--whole-archive,$<TARGET_FILE:tidewatch-core>,--no-whole-archive")
