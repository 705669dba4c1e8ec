add_library(tidewatch-qt-order OBJECT qt_order.cpp)
target_link_libraries(tidewatch-qt-order PRIVATE Qt6::Core)
target_compile_options(tidewatch-qt-order PRIVATE -fsanitize=thread)
set_target_properties(tidewatch-qt-order PROPERTIES AUTOMOC OFF)

file(READ qt_order.cpp source)
string(REGEX MATCHALL "(_ZN|__tsan_atomic)[0-9A-Za-z_]+" symbols "${source}")
list(TRANSFORM symbols PREPEND "LINKER:--wrap=")
target_link_options(tidewatch-qt-order INTERFACE ${symbols})
