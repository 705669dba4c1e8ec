# Packs one program with every library that it needs but the C runtime. The target `archives` runs it with
# PROGRAM, ARCHIVE, PLUGINS, FONTS, QT_PLUGIN_FOLDER and SOURCE set.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET PROGRAM FILENAME name)
set(stage ${ARCHIVE}.files/${name})
file(REMOVE_RECURSE ${ARCHIVE}.files)

file(COPY ${PROGRAM} DESTINATION ${stage}/bin)
execute_process(COMMAND strip ${stage}/bin/${name} COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${stage}/bin/qt.conf "[Paths]\nPrefix = ..\nPlugins = lib/tidewatch/plugins\n")
file(COPY ${SOURCE}/README.md ${SOURCE}/CHANGELOG.md ${SOURCE}/docs ${SOURCE}/packaging/copyright ${SOURCE}/packaging/rbac DESTINATION ${stage})
if(FONTS)
    file(COPY ${FONTS} DESTINATION ${stage}/share/tidewatch/fonts)
endif()

set(modules)
foreach(plugin ${PLUGINS})
    cmake_path(GET plugin PARENT_PATH folder)
    file(COPY ${QT_PLUGIN_FOLDER}/${plugin} DESTINATION ${stage}/lib/tidewatch/plugins/${folder})
    list(APPEND modules ${QT_PLUGIN_FOLDER}/${plugin})
endforeach()
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${PROGRAM} MODULES ${modules} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")
foreach(library ${libraries})
    cmake_path(GET library FILENAME soname)
    file(COPY_FILE ${library} ${stage}/lib/tidewatch/${soname})
endforeach()

# Each file's notice is that of the Debian package that it came from, and refers to the common licences.
foreach(file ${libraries} ${modules} ${FONTS})
    file(REAL_PATH ${file} file)
    string(REGEX REPLACE "^/usr" "*" pattern ${file})
    execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" package ${owner})
    file(MAKE_DIRECTORY ${stage}/notices)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${stage}/notices/${package})
endforeach()
file(COPY /usr/share/common-licenses DESTINATION ${stage}/notices)

# krew refuses links.
execute_process(COMMAND tar --create --gzip --dereference --hard-dereference --owner=0 --group=0 --sort=name
    --file ${ARCHIVE} ${name}
    WORKING_DIRECTORY ${ARCHIVE}.files COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${ARCHIVE}.files)

if(KREW_MANIFEST)
    file(SHA256 ${ARCHIVE} sha256)
    cmake_path(GET ARCHIVE FILENAME archive_name)
    configure_file(${SOURCE}/packaging/krew.yaml.in ${KREW_MANIFEST} @ONLY)
endif()
