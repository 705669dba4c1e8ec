# Every target takes all the sources under its folder, so adding a file needs no edit here.
#
# Qt's headers cost more to compile and lint than most of our files do. The release build and clang-tidy therefore
# read each folder as one unit, and file-local names must be unique within a folder.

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

# Adds the targets that precompile cmake/precompiled/<header>.h: for the product, for the tests and for clang-tidy.
function(tidewatch_precompile header library)
    set(path ${PROJECT_SOURCE_DIR}/cmake/precompiled/${header}.h)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cxx CONTENT "")
    foreach(target precompiled-${header} precompiled-${header}-tests)
        add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cxx)
        target_link_libraries(${target} PRIVATE ${library})
        tidewatch_options(${target})
        target_precompile_headers(${target} PRIVATE ${path})
        set_target_properties(${target} PROPERTIES AUTOMOC OFF AUTORCC OFF)
    endforeach()
    target_compile_options(precompiled-${header}-tests PRIVATE -O0)

    tidewatch_lint_flags(precompiled-${header})
    set(output ${PROJECT_BINARY_DIR}/lint/${header}.pch)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CLANG_OF_TIDY} ${flags} -fpch-instantiate-templates -MD -MF ${output}.d -x c++-header ${path} -o ${output}
        DEPFILE ${output}.d
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(precompiled-${header}-lint DEPENDS ${output})
endfunction()

# Adds the target lint-<folder>, which runs again only when something that the folder includes has changed.
function(tidewatch_lint_folder target header folder)
    string(REPLACE "/" "-" name ${folder})
    set(unit ${PROJECT_BINARY_DIR}/lint/${name}.cxx)
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
    string(JOIN "" content ${lines})
    file(GENERATE OUTPUT ${unit} CONTENT "${content}")

    tidewatch_lint_flags(${target})
    add_custom_command(OUTPUT ${unit}.passed
        COMMAND ${CLANG_TIDY} --quiet --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy ${unit} -- ${flags}
            -include-pch ${PROJECT_BINARY_DIR}/lint/${header}.pch
        COMMAND ${CMAKE_CXX_COMPILER} ${flags} -MM -MT ${unit}.passed -MF ${unit}.d ${unit}
        COMMAND ${CMAKE_COMMAND} -E touch ${unit}.passed
        DEPENDS ${unit} ${PROJECT_SOURCE_DIR}/.clang-tidy
        DEPFILE ${unit}.d
        COMMENT "clang-tidy ${folder}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(lint-${name} DEPENDS ${unit}.passed)
    add_dependencies(lint-${name} precompiled-${header}-lint)
    add_dependencies(lint lint-${name})
endfunction()

# tidewatch_sources(<target> <folder>): gives the target that folder's sources, our warnings and a lint step.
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
    set(header core)
    if(place MATCHES "^ui$|window$")
        set(header widgets)
    endif()
    if(place MATCHES "^tests/")
        target_precompile_headers(${target} REUSE_FROM precompiled-${header}-tests)
    else()
        target_precompile_headers(${target} REUSE_FROM precompiled-${header})
    endif()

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
        tidewatch_lint_folder(${target} ${header} ${folder} ${sources_in_${folder}})
    endforeach()
endfunction()
