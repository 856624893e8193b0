#include "web/http.h"

#include "model/text.h"
#include "web/json.h"

namespace weft::web {

std::string_view Request::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view{} : found->second;
}

Response error_response(unsigned status, std::string_view message) {
  Response response = json_response({{"error", valid_text(message)}});
  response.status = status;
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace weft::web
