# Every target takes all the sources under its folder, so adding a file needs no edit here.
#
# Qt's headers cost more to compile and lint than most of our files do. The release build and clang-tidy therefore
# read each folder as one unit, and file-local names must be unique within a folder.

add_custom_target(lint)

# Adds the target lint-<folder>, which runs again only when something that the folder includes has changed.
function(tidewatch_lint_folder target folder)
    string(REPLACE "/" "-" name ${folder})
    set(unit ${PROJECT_BINARY_DIR}/lint/${name}.cxx)
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
    string(JOIN "" content ${lines})
    file(GENERATE OUTPUT ${unit} CONTENT "${content}")

    set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^${PROJECT_SOURCE_DIR}$|^/usr/include$>")
    set(flags -std=c++20 -fPIC -I${PROJECT_SOURCE_DIR} "-isystem$<JOIN:${includes},$<SEMICOLON>-isystem>"
        "-D$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,$<SEMICOLON>-D>")
    add_custom_command(OUTPUT ${unit}.passed
        COMMAND clang-tidy --quiet --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy ${unit} -- ${flags}
        COMMAND ${CMAKE_CXX_COMPILER} ${flags} -MM -MT ${unit}.passed -MF ${unit}.d ${unit}
        COMMAND ${CMAKE_COMMAND} -E touch ${unit}.passed
        DEPENDS ${unit} ${PROJECT_SOURCE_DIR}/.clang-tidy
        DEPFILE ${unit}.d
        COMMENT "clang-tidy ${folder}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(lint-${name} DEPENDS ${unit}.passed)
    add_dependencies(lint lint-${name})
endfunction()

# tidewatch_sources(<target> <folder>): gives the target that folder's sources, our warnings and a lint step.
function(tidewatch_sources target root)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${root}/*.h)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/*.cpp)
    target_sources(${target} PRIVATE ${headers} ${sources})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE TIDEWATCH_VERSION="${PROJECT_VERSION}")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
        $<$<BOOL:${TIDEWATCH_WERROR}>:-Werror>)
    # GCC 12 gives this warning for correct uses of std::optional, whenever it inlines them.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    if(TIDEWATCH_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=${TIDEWATCH_SANITIZE} -fno-sanitize-recover=all)
        target_link_options(${target} PRIVATE -fsanitize=${TIDEWATCH_SANITIZE})
    endif()
    get_target_property(type ${target} TYPE)
    if(TIDEWATCH_SANITIZE MATCHES thread AND type STREQUAL EXECUTABLE)
        target_link_libraries(${target} PRIVATE tidewatch-qt-order)
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)

    set(folders)
    foreach(source ${sources})
        cmake_path(GET source PARENT_PATH folder)
        file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        list(APPEND folders ${folder})
        list(APPEND sources_in_${folder} ${source})
    endforeach()
    list(REMOVE_DUPLICATES folders)
    foreach(folder ${folders})
        tidewatch_lint_folder(${target} ${folder} ${sources_in_${folder}})
    endforeach()
endfunction()
