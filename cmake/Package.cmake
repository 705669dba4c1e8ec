# The Debian package: `cpack` in the build folder, or ./dev package.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tidewatch)
set(CPACK_PACKAGE_CONTACT "Tidewatch" CACHE STRING "The package's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "console and kubectl plugin for databases on Kubernetes")
set(CPACK_PACKAGE_DESCRIPTION
    "Tidewatch finds stuck Services, wasted writes, stalled volume expansions and
leftover claims around TiDB, KubeBlocks and plain StatefulSets. For each it
says what is wrong and how it knows, and carries out the fix once confirmed.
It connects with a kubeconfig, and installs nothing in the cluster.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees only what is linked. Qt's plugins, the fonts and the trusted authorities are loaded later.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-inter, fonts-dejavu-core, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "kubernetes-client | kubectl")

include(CPack)
