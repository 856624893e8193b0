# What is installed beside the programs. Nothing goes into /etc, where it would replace a site's own
# settings: the packages copy those two files from share/weft.

set(share ${CMAKE_INSTALL_DATADIR}/weft)
install(FILES weft.toml weft.default DESTINATION ${share})
install(DIRECTORY pbs prometheus grafana DESTINATION ${share} OPTIONAL PATTERN __pycache__ EXCLUDE)
install(PROGRAMS slurm/weft-hook slurm/weft-task-prolog DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/weft)
install(DIRECTORY sysusers/ DESTINATION lib/sysusers.d)
install(DIRECTORY udev/ DESTINATION lib/udev/rules.d)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)

# These name programs under /usr. They are adapted while installing, since --prefix is known only then.
file(GLOB units CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/systemd/*)
configure_file(InstallAdapted.cmake.in InstallAdapted.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/InstallAdapted.cmake)
