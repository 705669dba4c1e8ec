# Every target takes all the sources under its folder, so adding a file needs no edit here.
#
# Qt's headers and templates cost more to compile and lint than our files do. The release build and clang-tidy therefore
# read each target as one unit, and each folder of core/ with its subfolders. File-local names must be unique within it.

add_custom_target(lint)
# Release 22 leaves system headers unchecked, which halves its time.
find_program(CLANG_TIDY NAMES clang-tidy-22 clang-tidy)
if(CLANG_TIDY)
    # Only the compiler of the same release can precompile headers for it.
    file(REAL_PATH ${CLANG_TIDY} clang_tidy_path)
    cmake_path(REPLACE_FILENAME clang_tidy_path clang++ OUTPUT_VARIABLE CLANG_OF_TIDY)
endif()

function(tidewatch_options target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
        $<$<BOOL:${TIDEWATCH_WERROR}>:-Werror>)
    # GCC 12 gives this warning for correct uses of std::optional, whenever it inlines them.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    # With its small default heap, GCC spends much of a large unit collecting its own garbage.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
    if(TIDEWATCH_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=${TIDEWATCH_SANITIZE} -fno-sanitize-recover=all)
        target_link_options(${target} PRIVATE -fsanitize=${TIDEWATCH_SANITIZE})
    endif()
    # For programs too: -fPIE code cannot use the same precompiled header.
    target_compile_options(${target} PRIVATE -fPIC)
endfunction()

function(tidewatch_lint_flags target)
    set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^${PROJECT_SOURCE_DIR}$|^/usr/include$>")
    set(flags -std=c++20 -fPIC -I${PROJECT_SOURCE_DIR} "-isystem$<JOIN:${includes},$<SEMICOLON>-isystem>"
        "-D$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,$<SEMICOLON>-D>" PARENT_SCOPE)
endfunction()

# Adds the targets that precompile cmake/precompiled.h: for the product, for the tests and for clang-tidy.
function(tidewatch_precompile)
    set(path ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cxx CONTENT "")
    foreach(target precompiled precompiled-tests)
        add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cxx)
        target_link_libraries(${target} PRIVATE Qt6::Core)
        tidewatch_options(${target})
        target_precompile_headers(${target} PRIVATE ${path})
        set_target_properties(${target} PROPERTIES AUTOMOC OFF AUTORCC OFF)
    endforeach()
    target_compile_options(precompiled-tests PRIVATE -O0)

    tidewatch_lint_flags(precompiled)
    set(output ${PROJECT_BINARY_DIR}/lint/precompiled.pch)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CLANG_OF_TIDY} ${flags} -fpch-instantiate-templates -MD -MF ${output}.d -x c++-header ${path} -o ${output}
        DEPFILE ${output}.d
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(precompiled-lint DEPENDS ${output})
endfunction()

# Adds the target lint-<folder>, which runs again only when something that the folder includes has changed.
function(tidewatch_lint_folder target folder generated)
    string(REPLACE "/" "-" name ${folder})
    set(unit ${PROJECT_BINARY_DIR}/lint/${name}.cxx)
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
    string(JOIN "" content ${lines})
    file(GENERATE OUTPUT ${unit} CONTENT "${content}")

    tidewatch_lint_flags(${target})
    add_custom_command(OUTPUT ${unit}.passed
        COMMAND ${CLANG_TIDY} --quiet --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy ${unit} -- ${flags}
            -include-pch ${PROJECT_BINARY_DIR}/lint/precompiled.pch -Wp,-dependency-file,${unit}.d,-MT,${unit}.passed
        COMMAND ${CMAKE_COMMAND} -E touch ${unit}.passed
        DEPENDS ${unit} ${generated} ${PROJECT_SOURCE_DIR}/.clang-tidy ${PROJECT_BINARY_DIR}/lint/precompiled.pch
        DEPFILE ${unit}.d
        COMMENT "clang-tidy ${folder}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(lint-${name} DEPENDS ${unit}.passed)
    add_dependencies(lint-${name} precompiled-lint)
    add_dependencies(lint lint-${name})
endfunction()

# tidewatch_sources(<target> <folder> [generated includes]): gives it that folder's sources, our warnings and a lint step.
function(tidewatch_sources target root)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${root}/*.h)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/*.cpp)
    target_sources(${target} PRIVATE ${headers} ${sources})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE TIDEWATCH_VERSION="${PROJECT_VERSION}")
    tidewatch_options(${target})
    get_target_property(type ${target} TYPE)
    if(TIDEWATCH_SANITIZE MATCHES thread AND type STREQUAL EXECUTABLE)
        target_link_libraries(${target} PRIVATE tidewatch-qt-order)
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)

    file(RELATIVE_PATH place ${PROJECT_SOURCE_DIR} ${root})
    if(place MATCHES "^(ui|app)")
        # Their time is spent in Qt and in the core, and -O2 takes half as long again to compile.
        target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
    if(place MATCHES "^tests/")
        target_precompile_headers(${target} REUSE_FROM precompiled-tests)
    else()
        target_precompile_headers(${target} REUSE_FROM precompiled)
    endif()

    set(folders)
    foreach(source ${sources})
        file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${source})
        string(REGEX MATCH "^core/[^/]+|^${place}" folder ${folder})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        list(APPEND folders ${folder})
        list(APPEND sources_in_${folder} ${source})
    endforeach()
    list(REMOVE_DUPLICATES folders)
    foreach(folder ${folders})
        tidewatch_lint_folder(${target} ${folder} "${ARGN}" ${sources_in_${folder}})
    endforeach()
endfunction()
