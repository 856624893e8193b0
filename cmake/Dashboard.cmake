# Builds frontend/ into WEFT_DASHBOARD_DIR. WEFT_DASHBOARD_PAGE is the file to depend on, and is
# empty where the dashboard is left out.

option(WEFT_BUILD_DASHBOARD "Build the dashboard into weftd" ON)
find_program(NPM npm)

set(WEFT_DASHBOARD_DIR ${PROJECT_BINARY_DIR}/dashboard)
set(WEFT_DASHBOARD_PAGE "")
set(frontend ${PROJECT_SOURCE_DIR}/frontend)

if(NOT WEFT_BUILD_DASHBOARD OR NOT NPM)
  message(STATUS "Leaving out the dashboard: it needs npm and WEFT_BUILD_DASHBOARD=ON")
  return()
endif()

set(packages ${frontend}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${packages}
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  DEPENDS ${frontend}/package-lock.json
  WORKING_DIRECTORY ${frontend}
  COMMENT "Installing the dashboard's packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${frontend}/src/* ${frontend}/public/*)
list(FILTER sources EXCLUDE REGEX "\\.d\\.ts$")
set(WEFT_DASHBOARD_PAGE ${WEFT_DASHBOARD_DIR}/index.html)
add_custom_command(
  OUTPUT ${WEFT_DASHBOARD_PAGE}
  COMMAND ${NPM} run --silent build -- --outDir ${WEFT_DASHBOARD_DIR} --emptyOutDir --logLevel warn
  DEPENDS ${packages} ${sources} ${frontend}/index.html ${frontend}/vite.config.ts
  WORKING_DIRECTORY ${frontend}
  COMMENT "Building the dashboard")
