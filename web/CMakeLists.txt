include(Dashboard)

weft_embed(dashboard_files.cpp weft::web::dashboard_files ${WEFT_DASHBOARD_DIR}
  DEPENDS ${WEFT_DASHBOARD_PAGE})

configure_file(openapi.json described/openapi.json COPYONLY)
weft_embed(api_files.cpp weft::web::api_files ${CMAKE_CURRENT_BINARY_DIR}/described
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/described/openapi.json)

weft_library(weft_web
  GENERATED ${CMAKE_CURRENT_BINARY_DIR}/api_files.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/dashboard_files.cpp
  USES weft_model weft_runtime
  HIDES weft_munge Boost::json Boost::url OpenSSL::SSL prometheus-cpp::core)
target_compile_definitions(weft_web PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
