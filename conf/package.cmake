# What `cmake --install` and `cpack` put on a system.

set(CPACK_PACKAGING_INSTALL_PREFIX /)
set(shipped ${PROJECT_SOURCE_DIR}/conf)

# Under the chosen prefix. The package has the same under /usr.
function(install_program prefix)
  install(TARGETS winnow-server DESTINATION ${prefix}bin ${ARGN})
  install(FILES ${PROJECT_BINARY_DIR}/winnow-server.1.gz DESTINATION ${prefix}share/man/man1 ${ARGN})
  install(FILES LICENSE DESTINATION ${prefix}share/doc/winnow RENAME copyright ${ARGN})
  install(FILES README.md DESTINATION ${prefix}share/doc/winnow ${ARGN})
  install(DIRECTORY docs conf DESTINATION ${prefix}share/doc/winnow ${ARGN}
          FILES_MATCHING REGEX "\\.(md|png|svg|conf|yml)$" PATTERN debian EXCLUDE)
endfunction()

add_custom_command(OUTPUT winnow-server.1.gz DEPENDS docs/winnow-server.1
                   COMMAND gzip -9n < ${PROJECT_SOURCE_DIR}/docs/winnow-server.1 > winnow-server.1.gz)
add_custom_target(winnow-manual DEPENDS winnow-server.1.gz)
add_dependencies(winnow-server winnow-manual)

install_program("" COMPONENT program)
set(only_packaged COMPONENT service EXCLUDE_FROM_ALL)
install_program(usr/ ${only_packaged})
install(FILES ${shipped}/debian/winnow.service DESTINATION lib/systemd/system ${only_packaged})
install(FILES ${shipped}/winnow.conf DESTINATION etc/winnow ${only_packaged})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};winnow;service;/")
set(CPACK_PACKAGE_CONTACT "The Winnow project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Redis-compatible in-memory cache")
set(CPACK_PACKAGE_DESCRIPTION "Winnow serves Redis's clients and reads Redis's configuration and data files.
It runs as the service winnow, on port 6379 of the loopback interface.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS redis-tools)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${shipped}/debian/${name})
endforeach()
include(CPack)
