#pragma once

#include <string_view>

namespace weft::gpu_agent {

/// Cuts a spelled-out C++ name down, in place, to its scopes and its own name, and returns it.
/// With its result, template arguments and parameters, one of PyTorch's fills a screen.
inline char* shorten_name(char* name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  char* end = name;
  int depth = 0;
  for (std::string_view rest = name; !rest.empty(); rest.remove_prefix(1)) {
    while (rest.starts_with(kAnonymous)) rest.remove_prefix(kAnonymous.size());
    if (rest.empty()) break;
    const char c = rest.front();
    if (depth == 0 && std::string_view(name, end).ends_with("::operator")) {
      // Its brackets need not pair.
      for (const char symbol : rest.substr(0, rest.find('(', 1))) *end++ = symbol;
      break;
    }
    if (c == '<' || c == '(') {
      ++depth;
    } else if (c == '>' || c == ')') {
      depth -= depth > 0 ? 1 : 0;
    } else if (depth == 0 && rest.starts_with(" const")) {
      rest.remove_prefix(5);
    } else if (depth == 0 && (rest.starts_with(" [clone") || rest.starts_with(" &"))) {
      break;
    } else if (depth == 0 && c == ' ') {
      end = name;  // That was the type of its result.
    } else if (depth == 0) {
      *end++ = c;
    }
  }
  *end = '\0';
  return name;
}

}  // namespace weft::gpu_agent
