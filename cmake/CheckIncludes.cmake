# Fails if a folder includes a higher one, or a sibling that it may not know. Run it with `cmake -P`.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

# Lowest first. A file belongs to the longest entry that its folder starts with, and `*` stands for one folder.
set(layers
    core/base core/io core/kube core/mirror core/sources core/domain core/preferences core/rules core/actions
    core/operators/common core/operators/* core/replay core/audit core/timeline core/report core/operators core/session
    models ui/widgets ui/kit ui/* ui/window app/common app/*)

# Sets `rank` to the place in `layers`, and `folder` to the folder that has it.
function(find_layer file)
    cmake_path(GET file PARENT_PATH path)
    while(path)
        cmake_path(GET path PARENT_PATH parent)
        foreach(name ${path} ${parent}/*)
            list(FIND layers ${name} found)
            if(found GREATER_EQUAL 0)
                set(rank ${found} PARENT_SCOPE)
                set(folder ${path} PARENT_SCOPE)
                return()
            endif()
        endforeach()
        set(path ${parent})
    endwhile()
    message(FATAL_ERROR "${file} is in no layer. Add its folder to ${CMAKE_CURRENT_LIST_FILE}.")
endfunction()

foreach(top core models ui app)
    file(GLOB_RECURSE files RELATIVE ${root} ${root}/${top}/*.h ${root}/${top}/*.cpp)
    foreach(file ${files})
        find_layer(${file})
        set(own_rank ${rank})
        set(own_folder ${folder})
        file(STRINGS ${root}/${file} lines REGEX "^#include \".*/")
        list(TRANSFORM lines REPLACE "^#include \"([^\"]*)\".*" "\\1")
        foreach(included ${lines})
            find_layer(${included})
            if(rank GREATER_EQUAL own_rank AND NOT folder STREQUAL own_folder)
                message(SEND_ERROR "${file} includes ${included}, but ${own_folder} is not above ${folder}.")
            endif()
        endforeach()
    endforeach()
endforeach()
