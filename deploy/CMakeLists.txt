# What is installed beside the programs. Nothing goes into /etc, where it would replace a site's own
# settings: the packages copy those two files from share/weft.

set(share ${CMAKE_INSTALL_DATADIR}/weft)
install(FILES weft.toml weft.default DESTINATION ${share})
install(DIRECTORY pbs prometheus grafana DESTINATION ${share} OPTIONAL PATTERN __pycache__ EXCLUDE)
install(PROGRAMS slurm/weft-hook slurm/weft-task-prolog DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/weft)
install(DIRECTORY sysusers/ DESTINATION lib/sysusers.d)
install(DIRECTORY udev/ DESTINATION lib/udev/rules.d)

# The manual, and what it links to.
foreach(path README.md CONTRIBUTING.md LICENSE docs deploy/grafana deploy/prometheus deploy/weft.toml
    model/node_report.h storage/migrations tests/fuzz/README.md web/openapi.json wire/batch.fbs)
  cmake_path(GET path PARENT_PATH folder)
  set(kind FILES)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
    set(kind DIRECTORY)
  endif()
  install(${kind} ${PROJECT_SOURCE_DIR}/${path} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft/${folder})
endforeach()

# These name programs under /usr. They are adapted while installing, since --prefix is known only then.
file(GLOB units CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/systemd/*)
configure_file(InstallAdapted.cmake.in InstallAdapted.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/InstallAdapted.cmake)
