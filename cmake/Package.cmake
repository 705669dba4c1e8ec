# What ./dev package makes: two archives by the target `archives`, and the Debian package by `cpack`.

# In an archive the libraries lie there. An RPATH, unlike a RUNPATH, also serves the libraries that those need.
set_target_properties(tidewatch kubectl-tidewatch PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../lib/tidewatch" INSTALL_RPATH_USE_LINK_PATH ON LINK_FLAGS -Wl,--disable-new-dtags)

set(TIDEWATCH_RELEASE_URL "" CACHE STRING "Where the archives will be published, with a closing slash; for krew")
string(REPLACE x86_64 amd64 arch ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 arch ${arch})
set(ending _${PROJECT_VERSION}_linux_${arch}.tar.gz)
set(pack ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DQT_PLUGIN_FOLDER=${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS})
set(window_plugins sqldrivers/libqsqlite.so platforms/libqxcb.so platforms/libqwayland-generic.so
    wayland-shell-integration/libxdg-shell.so wayland-decoration-client/libbradient.so imageformats/libqsvg.so
    iconengines/libqsvgicon.so platforminputcontexts/libcomposeplatforminputcontextplugin.so)
set(fonts Regular Medium SemiBold Bold)
list(TRANSFORM fonts REPLACE "(.+)" "/usr/share/fonts/opentype/inter/Inter-\\1.otf")
list(APPEND fonts /usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf)
add_custom_target(archives
    COMMAND ${pack} -DPROGRAM=$<TARGET_FILE:kubectl-tidewatch> -DARCHIVE=${PROJECT_BINARY_DIR}/kubectl-tidewatch${ending}
        -DPLUGINS=sqldrivers/libqsqlite.so -DKREW_MANIFEST=${PROJECT_BINARY_DIR}/tidewatch.yaml
        -DVERSION=${PROJECT_VERSION} -DARCH=${arch} -DURL=${TIDEWATCH_RELEASE_URL} -P ${CMAKE_CURRENT_LIST_DIR}/Archive.cmake
    COMMAND ${pack} -DPROGRAM=$<TARGET_FILE:tidewatch> -DARCHIVE=${PROJECT_BINARY_DIR}/tidewatch${ending}
        "-DPLUGINS=${window_plugins}" "-DFONTS=${fonts}" -P ${CMAKE_CURRENT_LIST_DIR}/Archive.cmake
    VERBATIM)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tidewatch)
set(CPACK_PACKAGE_CONTACT "Tidewatch" CACHE STRING "The package's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "console and kubectl plugin for databases on Kubernetes")
set(CPACK_PACKAGE_DESCRIPTION
    "Tidewatch says why a TiDB, KubeBlocks or CloudNativePG database is down, stuck
or running out of disk, and how it knows. It carries out the safe fix once confirmed.
It connects with a kubeconfig, and installs nothing in the cluster.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees only what is linked. Qt's plugins, the fonts and the trusted authorities are loaded later.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libqt6sql6-sqlite, fonts-inter, fonts-dejavu-core, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "kubernetes-client | kubectl")

include(CPack)
